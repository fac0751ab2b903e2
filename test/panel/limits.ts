import { expect, test } from 'vitest';
import { call, conclude, finish, report } from '../fixtures/messages-server.ts';
import { FIX, supervised } from '../fixtures/project.ts';
import { FAILURE, ledgerOf, lengthen } from './long-ledger.ts';
import { eventually } from './panels.ts';

const MARKUP = '<img src=x onerror=alert(1)> [run](command:workbench.action.newWindow) <a href="/x">$(trash)</a>';
const FILE = 'src/<b onclick=x>.html';

/** Hostile text, large tasks and bad messages. */
export function limits({ openTask, openLead }) {
  test('text from a model, a log or a repository stays text, and cannot hide or reorder itself', async () => {
    const content = `<script>alert(1)</script>${MARKUP}\nadmin\u200b = "\u202e" + "${'w'.repeat(900)}"\n`;
    const citations = [{ path: FILE, start: 1, quote: '<script>alert(1)</script>' }];
    const shop = await supervised(
      {},
      {
        implementer: [
          call('write', { path: FILE, content }, { text: MARKUP }),
          finish(MARKUP, { unverified: [MARKUP] }),
        ],
        correctness: [
          report([{ severity: 'high', title: MARKUP, trigger: MARKUP, effect: 'x'.repeat(900), citations }], {
            notInspected: [MARKUP],
            requests: [{ kind: 'evidence', text: MARKUP }],
          }),
        ],
        challenger: [conclude('disputed', MARKUP, citations)],
      },
    );
    const { id } = await shop.fix({ goal: MARKUP, noModel: false, lenses: ['correctness'] });
    const log = `\x1b]8;;/x\x07link\x1b]8;;\x07 \x1b[8mconcealed\x1b[0m \x1b[38;5;999mwild\x1b[38;2;1;;3m\x1b[2J\x1b[1;1H\nfailed\rpassed ${MARKUP}`;
    await shop.api.attest({ id, text: log, request: (await shop.api.show({ id })).requests[0].id });

    const ui = await openTask(shop.api, id);
    const active = (page) =>
      page.locator('#root').locator('a, img, b, script, iframe, [onclick], [onerror], [href], [src]').count();
    for (const tab of ['Conversation', 'Findings', 'Changes', 'Inspection', 'Activity']) {
      await ui.tab(tab);
      await ui.page.getByRole('tabpanel').getByText(MARKUP).first().waitFor();
      await ui.settle();
      expect(await active(ui.page), tab).toBe(0);
      const text = await ui.page.locator('main').innerText();
      expect(text, tab).not.toMatch(/[\u202e\x1b]/);
      if (tab === 'Changes') expect(text).toContain('admin\\u{200b} = "\\u202e"');
      if (tab === 'Inspection') expect(text).toMatch(/link concealed wild\n.*failed\npassed/s);
      if (tab === 'Findings') await ui.audit('hostile');
    }

    // Even markup that did get in could neither run nor load anything.
    const blocked = await ui.page.evaluate(
      () =>
        new Promise((resolve) => {
          const directives = new Set();
          document.addEventListener('securitypolicyviolation', ({ effectiveDirective }) => {
            if (directives.add(effectiveDirective).size === 4) resolve([...directives].sort());
          });
          document.body.insertAdjacentHTML(
            'beforeend',
            '<img src="/x.png" onerror="window.ran = 1"><style>p {}</style>',
          );
          fetch('/x').catch(() => undefined);
        }),
    );
    expect(blocked).toEqual(['connect-src', 'img-src', 'script-src-attr', 'style-src-elem']);
    expect(await ui.page.evaluate(() => window.ran)).toBeUndefined();
    ui.faults.splice(0, Infinity, ...ui.faults.filter((fault) => !fault.includes('Content Security Policy')));

    await ui.close();
    const lead = await openLead(shop.api);
    await lead.see(MARKUP);
    expect(await active(lead.page)).toBe(0);
  });

  test('20,000 events and 500 findings take bounded messages, and a panel can close and reopen mid-run', async () => {
    const shop = await supervised({}, { implementer: [FIX, { cut: 'hang' }] });
    const { api } = shop;
    const { id, done } = await shop.start();
    await eventually(() => shop.requestsOf('implementer').length).toBe(2);
    const first = await openTask(api, id);
    await first.status('Implementing');
    const size = { events: 20_000, findings: 500, logBytes: 5e6, path: 'src/add.js' };
    const { failure, lines } = await lengthen(await ledgerOf(shop.home, id), size);
    await first.tab('Findings');
    await first.page.locator('mark', { hasText: FAILURE }).waitFor();
    first.connection.turnTo({ finding: 'long420' });
    await first.page.getByRole('heading', { name: 'Fault 420:' }).waitFor();
    const kept = await first.kept();
    await first.close();

    const ui = await openTask(api, id, { kept });
    await ui.status('Implementing');
    await ui.page.locator('[aria-current=true]', { hasText: 'Fault 420:' }).waitFor();
    await ui.page.locator(`.lit[data-line="${failure}"]`).waitFor();
    await ui.page.getByRole('button', { name: 'Go to the end' }).click();
    await ui.page.locator(`[data-line="${lines}"]`).waitFor();
    await ui.page.getByRole('searchbox').fill('adds up');
    await ui.see('of 5,000+');
    await ui.page.getByRole('button', { name: 'Show more' }).scrollIntoViewIfNeeded();
    await ui.see('Fault 500:');
    await ui.tab('Activity');
    await ui.press('Oldest');
    await ui.see('Started a fix');
    expect(await ui.page.getByRole('list', { name: 'Timeline' }).getByRole('listitem').count()).toBeLessThanOrEqual(
      200,
    );
    expect(Math.max(first.largestMessage, ui.largestMessage)).toBeLessThan(50_000);

    await ui.close();
    await api.stop({ id });
    expect(await done).toMatchObject({ stopRequested: true, files: [{ path: 'src/add.js' }] });
  });

  test('a message that is not of the protocol is refused, and does nothing', async () => {
    const shop = await supervised();
    const { id, resultTree: tree, events } = await shop.fix();
    const ui = await openTask(shop.api, id);
    const ask = (body) =>
      ui.page.evaluate(
        (sent) =>
          new Promise((resolve) => {
            window.addEventListener('message', ({ data }) => data.i === '7' && resolve(data.r));
            window.toHost({ t: 'q', i: '7', m: 'answer', a: [sent] });
          }),
        body,
      );
    for (const body of [
      null,
      { type: 'export' },
      { type: 'act', action: 'workbench.action.newWindow', tree },
      { type: 'accept', tree: 'HEAD', override: '', toBranch: false },
      { type: 'text', id: 'e1', firstLine: 1, count: 1e6 },
      { type: 'comment', place: {}, text: 7 },
    ]) {
      expect(await ask(body), JSON.stringify(body)).toMatchObject({ error: expect.stringContaining('cannot take') });
    }
    expect((await ask({ type: 'text', id: '../events.jsonl', firstLine: 1, count: 1 })).error).toContain(
      'has no evidence',
    );
    await ui.connection.receive({ type: 'accept', tree, override: '', toBranch: false });
    expect(await ask({ type: 'outbox' })).toHaveProperty('value');
    expect(ui.requests).toEqual([]);
    expect((await shop.api.show({ id })).events).toBe(events);
  });
}
