import { expect, test } from 'vitest';
import { auditedService, FLOW } from '../fixtures/scripted-audit.ts';
import { eventually } from './panels.ts';

/** An audit, from its plan to its report. */
export function auditing({ openTask }) {
  test("an audit's plan is edited and approved, and its flow, gaps and lanes are shown", async () => {
    const { api, begin, started } = await auditedService({ host: { attended: true, approved: [] } });
    const { id, done } = await begin();
    const ui = await openTask(api, id, { height: 1300 });
    await ui.see('It should cost about');
    const runtime = ui.page.getByRole('region', { name: 'runtime' });
    await runtime.getByText('Shared state, across awaits.').waitFor();
    await runtime.getByLabel('Remove src/jobs/queue.js').click();
    await runtime.getByText('src/jobs/queue.js').waitFor({ state: 'hidden' });
    const skip = ui.page.getByLabel('Files that nobody is to read');
    await skip.fill('nowhere/');
    await ui.keys('Enter');
    await ui.page.getByRole('alert').filter({ hasText: 'matches no file' }).waitFor();
    await skip.fill('src/shop/stock.js');
    await ui.keys('Enter');
    await ui.button('Put back src/shop/stock.js').waitFor();
    await ui.page.getByLabel('Exploring agents').selectOption('0');
    await eventually(async () => (await api.show({ id })).audit.plan.explorers).toBe(0);
    await ui.audit('audit-plan');
    expect(started('coverage')).toEqual([]);

    await ui.press('Approve the plan');
    const task = await done;
    await ui.status('Blocked');
    await ui.tab('Inspection');
    const first = ui.page.getByRole('row').nth(1);
    expect(await first.innerText()).toMatch(/stock\.js\s+Not covered: you took it out/);

    await ui.tab('Lanes');
    const joined = ui.page.getByRole('listitem').filter({ hasText: 'Joined flows alone' });
    await joined.waitFor();
    await ui.audit('audit-lanes');
    await joined.getByRole('button', { name: FLOW.title }).click();
    const steps = ui.page.getByRole('list', { name: 'Steps from source to sink' }).getByRole('listitem');
    await steps.last().locator('mark').waitFor();
    await ui.audit('audit-flow');
    const [sink, ...before] = FLOW.citations;
    expect(await steps.locator('> strong').allTextContents()).toEqual([...before, sink].map(({ step }) => step));
    await steps
      .first()
      .getByRole('button', { name: /reports\.js:\d+/ })
      .click();
    await ui.press('Delegate a Fix');
    await eventually(() => ui.requests).toMatchObject([
      { type: 'open', path: 'src/http/reports.js', line: before[0].start },
      { type: 'send-back', findings: [task.findings.find(({ title }) => title === FLOW.title).id] },
    ]);
  });
}
