import { afterAll, beforeAll, expect, test } from 'vitest';
import { call } from '../fixtures/messages-server.ts';
import { eventually } from './panels.ts';
import { eventfulTask } from './shop.ts';

const pick = (ui, title) => ui.page.getByRole('navigation').getByRole('button', { name: title }).last().click();
const colourOf = (locator) => locator.evaluate((element) => getComputedStyle(element).color);

/** Whether the line can be seen in the box that scrolls it. */
const inView = (line) =>
  line.evaluate((element) => {
    const [own, box] = [element, element.closest('.lines')].map((one) => one.getBoundingClientRect());
    return own.top >= box.top - 1 && own.bottom <= box.bottom + 1;
  });

/** One real task. The tests go on from one another: reading it, then deciding on it. */
export function reviewing({ openTask, openLead }) {
  let shop;
  beforeAll(async () => void (shop = await eventfulTask()));
  afterAll(() => shop?.close());
  const open = (options) => openTask(shop.api, shop.task.id, options);
  const refund = () => shop.task.findings.find(({ challenge }) => challenge?.outcome === 'upheld');

  test('it opens on the answer, and on the worst finding beside its log', async () => {
    const ui = await open();
    await ui.status('Blocked');
    const answer = await ui.page.getByRole('region', { name: 'Verdict' }).innerText();
    expect(answer).toMatch(
      /^Not ready to accept.*audit\.js passes before.*charge unchecked.*Failing.*Next: Send it back/s,
    );
    const [header, tree] = [ui.page.locator('header'), shop.task.resultTree.slice(0, 7)];
    expect(await header.innerText()).not.toContain(tree);
    const log = ui.page.getByRole('article').getByRole('figure').first();
    await eventually(() => inView(log.locator('mark').first())).toBe(true);
    expect(await log.innerText()).not.toMatch(/\[\d*[mK]|\\x1b/);
    expect(await colourOf(log.getByText('✓').first())).not.toBe(await colourOf(log.locator('.line').first()));
    await ui.audit('answer', { themes: true });

    await ui.press('Details');
    const details = await header.innerText();
    expect(details).toMatch(
      /3 files.*in scope.*1 dependency change.*Failing.*node --test.*Added to.*2 high, 2 medium/s,
    );
    expect(details).toContain(tree);
    await ui.audit('details');
    await ui.press('Keys');
    await header.getByText('Next finding').waitFor();
    await ui.audit('keys');
  });

  test('a log is searched beyond the lines in the panel, and scrolls from end to end', async () => {
    const ui = await open();
    const log = ui.page.getByRole('article').getByRole('figure').first();
    // The words span a change of colour, and differ in case.
    await log.getByRole('searchbox').fill('fail  Quantity is');
    await log.getByText('1 of 1').waitFor();
    await eventually(() => inView(log.locator('.found[data-line="450"]'))).toBe(true);
    expect((await log.locator('.match').allTextContents()).join('')).toBe('FAIL  quantity is');
    await log.getByRole('link', { name: /\/src\/cart\.js:3$/ }).click();
    await eventually(() => ui.requests).toEqual([
      { type: 'open', round: 1, path: 'src/cart.js', side: 'result', line: 3 },
    ]);

    await log.getByRole('searchbox').fill('rule 89');
    await log.getByText('2 of 11').waitFor();
    await ui.keys('Shift+Enter');
    await eventually(() => inView(log.locator('.found[data-line="89"]'))).toBe(true);
    await log.getByRole('searchbox').fill('nowhere');
    await log.getByText('No match').waitFor();

    await log.getByRole('button', { name: 'Go to the start' }).click();
    await eventually(() => inView(log.locator('[data-line="1"]'))).toBe(true);
    const tops = [];
    const scrollOn = (box) => {
      box.scrollTop += 1500;
      return Number([...box.children].find((line) => line.offsetTop >= box.scrollTop).dataset.line);
    };
    await eventually(async () => {
      tops.push(await log.locator('.lines').evaluate(scrollOn));
      return log.locator('[data-line="900"]').count();
    }).toBe(1);
    expect(tops, 'it never jumps back').toEqual(tops.toSorted((a, b) => a - b));
    expect(await log.locator('.line').count()).toBe(200);
  });

  test("a grouped finding shows each lens's words, the diff, the challenger and the reproduction", async () => {
    const ui = await open({ height: 1900 });
    await pick(ui, 'src/cart.js:3');
    const article = ui.page.getByRole('article');
    const reproduction = article.getByRole('region', { name: 'Reproduction' });
    await reproduction.waitFor();
    await ui.settle();
    const text = await article.innerText();
    for (const words of [
      'now gives a refund',
      'reaches the charge unchecked',
      'high confidence',
      'record: ',
      'upholds it',
    ])
      expect(text).toContain(words);
    expect(await reproduction.innerText()).toMatch(/Before\s+passes.*After\s+fails twice.*assert\.throws/s);

    const code = article.getByRole('figure').first();
    expect(await code.locator('.added mark').textContent()).toBe('  return Math.round(price * 100) * quantity;');
    expect(await code.locator('.removed').first().textContent()).toContain('Number.isInteger');
    expect(await colourOf(code.getByText('return').first())).not.toBe(await colourOf(code.locator('.line').first()));
    await ui.audit('reproduced', { themes: true });

    await article.getByRole('button', { name: 'src/checkout.js:8', exact: true }).click();
    await ui.press('src/checkout.js:7');
    expect(await ui.button('src/form.js:1').count()).toBe(0);
    await ui.press('Add the Reproducing Test');
    await eventually(() => ui.requests).toMatchObject([
      { type: 'selected', finding: refund().id },
      { type: 'open', path: 'src/checkout.js', side: 'result', line: 8 },
      { type: 'open', path: 'src/checkout.js', side: 'result', line: 7 },
      { type: 'add-reproduction', finding: refund().id, tree: shop.task.resultTree },
    ]);
  });

  test('the keyboard steps through the findings, and the editor can turn the panel without an echo', async () => {
    const ui = await open({ height: 1000 });
    const heading = () => ui.page.getByRole('article').getByRole('heading').first().textContent();
    await ui.settle();
    await ui.page.getByRole('tab', { name: 'Findings' }).focus();
    await ui.keys('Tab', 'ArrowDown', 'ArrowDown');
    await eventually(heading).toBe('New dependency left-pad');
    await ui.see('No import found');
    expect(await ui.page.getByRole('note', { name: 'claim' }).innerText()).toContain('To pad receipts later.');
    await ui.audit('dependency');

    await ui.keys('ArrowDown', 'Enter');
    await ui.see('The challenger disputes it');
    await eventually(() => ui.requests.at(-1)).toMatchObject({ type: 'open', path: 'src/checkout.js', line: 7 });

    expect(await ui.page.getByText('An invented fault').count()).toBe(0);
    await ui.keys('ArrowDown', 'Enter');
    await ui.see('An invented fault');
    await ui.keys('ArrowDown');
    await ui.see('could not be verified, so it never blocks');

    await ui.tab('Activity');
    const sent = ui.requests.length;
    ui.connection.turnTo({ finding: refund().id });
    await eventually(heading).toBe(refund().title);
    expect(ui.requests).toHaveLength(sent);
  });

  test('Changes marks words and the claim, Checks tells before from after, and Activity costs each agent', async () => {
    const ui = await open({ height: 1100 });
    await ui.page.getByRole('tab', { name: 'Findings' }).focus();
    await ui.keys('ArrowRight');
    await ui.settle();
    expect(await ui.page.getByRole('note').first().innerText()).toMatch(
      /not evidence.*All tests pass.*could not verify/s,
    );
    const words = ui.page.locator('.line.added', { hasText: 'lines.reduce' }).locator('.word');
    expect((await words.allTextContents()).join('')).toBe(' / 100');
    await ui.audit('changes');

    await ui.keys('ArrowRight');
    await ui.settle();
    expect(await ui.page.getByRole('tabpanel').innerText()).toMatch(
      /totals are exact\n.*\n.*\s+Before\s+fails\s+After\s+passes/,
    );
    await ui.audit('checks');

    await ui.keys('End');
    await ui.see('Says: I will work in whole cents.');
    expect(await ui.page.getByRole('list', { name: 'Agents' }).innerText()).toMatch(
      /implementer.*5 tool calls · .*\$/s,
    );
    await ui.audit('activity');
  });

  test('Inspection says why each lens ran, offers a retry, and takes an attestation for its lens to read', async () => {
    const ui = await open({ height: 1300 });
    await ui.tab('Inspection');
    await ui.see(shop.task.lenses.find(({ id }) => id === 'data-flow').why);
    const row = ui.page.getByRole('row', { name: 'src/cart.js' });
    await row.getByRole('img', { name: 'Not read: ' }).waitFor();
    await ui.press('Retry supply-chain');
    await eventually(() => ui.requests).toEqual([{ type: 'retry-lens', lens: 'supply-chain' }]);
    await ui.audit('coverage');

    await ui.page.getByLabel('recorded as your word').fill('The form allows any number.');
    await ui.keys('Enter');
    await ui.see('On the word of Test');
    expect((await shop.api.show({ id: shop.task.id })).requests[0].attestations).toHaveLength(1);
    await ui.press('Attach a Log…');
    await ui.press('Have the Lens Read It');
    await eventually(() => ui.requests.slice(1)).toEqual([
      { type: 'attach-log', request: shop.task.requests[0].id },
      { type: 'retry-lens', lens: 'data-flow' },
    ]);
    await ui.tab('Checks');
    await ui.see('The form allows any number.');
  });

  test('the checklist comes before accepting, and a blocked change takes a typed reason', async () => {
    const ui = await open();
    await ui.button('Accept…').press('Enter');
    const dialog = ui.page.getByRole('dialog', { name: 'Accept this change?' });
    await dialog.getByText('Writes 3 files').waitFor();
    expect(await dialog.getByRole('list', { name: 'Checklist' }).innerText()).toMatch(
      /Checks\s+Failing.*Open findings\s+2 high.*Disputed\s+1 finding.*left-pad: absent → \^1\.3\.0.*Permissions.*Rollback\s+Ready/s,
    );
    await ui.keys('Space', 'Enter');
    await dialog.getByRole('alert').filter({ hasText: 'takes a reason' }).waitFor();
    await ui.audit('checklist');
    expect(ui.requests).toEqual([]);

    await ui.page.keyboard.type('Refunds are wanted');
    await ui.keys('Escape');
    await eventually(ui.focused).toBe('Accept…');
    ui.connection.turnTo({ checklist: true });
    await dialog.getByText('Writes 3 files').waitFor();
    await ui.keys('Enter');
    const accept = { type: 'accept', tree: shop.task.resultTree, override: 'Refunds are wanted', toBranch: false };
    await eventually(() => ui.requests).toEqual([accept]);
  });

  test('a question reaches the lens, and a refusal keeps the words that were typed', async () => {
    const ui = await open();
    await pick(ui, 'An unknown item');
    await ui.see('The challenger disputes it');
    const field = ui.page.getByLabel('or ask the lens');
    shop.script.question = () => ({ status: 400, message: 'Not now.' });
    await field.fill('Which item?');
    await ui.press('Ask the Lens');
    await ui.page.getByRole('alert').filter({ hasText: 'Not now' }).waitFor();
    expect(await field.inputValue()).toBe('Which item?');

    shop.script.question = () => call('report', { answer: 'Any that `PRICES` lacks.', citations: [] });
    await ui.press('Ask the Lens');
    await ui.see('Any that PRICES lacks.');
    await eventually(() => field.inputValue()).toBe('');
  });

  test('findings and comments are sent back, and the next round shows what was resolved', async () => {
    const { api, task } = shop;
    let started;
    const act = async ({ type, findings, note }) => {
      if (type === 'send-back') started = await api.sendBack({ id: task.id, findings, note });
    };
    const ui = await open({ act });
    await pick(ui, 'src/cart.js:3');
    await ui.see('upholds it');
    await ui.press('Mark to Send Back');
    await ui.page.getByLabel('Comment for the implementer').fill('Put the guard back.');
    await ui.keys('Enter');
    await ui.press('Send 2 Back…');
    const dialog = ui.page.getByRole('dialog');
    await dialog.getByText('Put the guard back.').waitFor();
    await dialog.getByLabel('Check now fails').check();
    await ui.audit('send-back');
    shop.mend();
    await ui.press('Send Back');
    await dialog.waitFor({ state: 'hidden' });
    expect(ui.requests.at(-1).findings).toEqual([refund().id, task.findings[0].id]);

    await started.done;
    await ui.see('Round 2, after sending back');
    await ui.tab('Changes');
    await ui.press('Since Round 1');
    const fates = ui.page.getByRole('list', { name: 'Findings of the round before' });
    expect(await fates.getByRole('listitem').filter({ hasText: refund().title }).innerText()).toMatch(/^Resolved/);
    await eventually(() => ui.page.locator('.line.added').count()).toBe(3);
    await ui.audit('since');

    await ui.tab('Findings');
    await ui.page.getByRole('button', { name: 'from round 1' }).click();
    await pick(ui, 'src/cart.js:3');
    await ui.see('Stale: round 1');
    expect(await ui.button('Dismiss…').count()).toBe(0);
  });

  test("the lead sees the tasks, each role's rules, what a command would do, and the lenses' records", async () => {
    const ui = await openLead(shop.api);
    await ui.page.getByRole('button', { name: 'Three pens' }).click();
    await eventually(() => ui.requests).toEqual([{ type: 'open-task', id: shop.task.id }]);
    await ui.audit('lead-tasks');
    await ui.page.getByLabel('Person').fill('Nobody');
    await ui.page.getByRole('button', { name: 'Three pens' }).waitFor({ state: 'detached' });
    await ui.page.getByLabel('Person').clear();
    await ui.page.getByRole('button', { name: 'Three pens' }).waitFor();

    ui.connection.turnTo({ tab: 'Permissions' });
    const writes = ui.page.getByRole('list', { name: 'Files it may change' });
    expect(await writes.innerText()).toMatch(/Denied\s+migrations\/\*\*\s+.*policy\.json/);
    await ui.page.getByLabel('Try a command').fill('ls && git push');
    await ui.keys('Enter');
    const parts = ui.page.getByRole('list', { name: 'Its parts' });
    expect(await parts.innerText()).toMatch(/Allowed\s+ls.*Denied\s+git push\s+.*policy\.json/s);
    await ui.audit('lead-permissions');
    await ui.press('Reviewer');
    await writes.getByText('only the implementer changes files').waitFor();

    await ui.tab('Lenses');
    expect(await ui.page.getByRole('row', { name: /^correctness/ }).innerText()).toMatch(
      /\s3\s+0\s+0\s+1 \(33%\)\s+1 \(33%\)/,
    );
    await ui.audit('lead-lenses');
  });
}
