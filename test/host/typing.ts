import assert from 'node:assert/strict';
import { call, conclude, report } from '../fixtures/messages-server.ts';
import { lines, writes } from './deciding.ts';
import { lowFinding } from './reviewing.ts';

/** What a person has typed is not lost, and what they need not type is filled in. */
export const typing = {
  async 'a question that the model fails on is offered again, and a blocking finding is ticked to go back'(shop) {
    const finding = { ...lowFinding('asked.txt', 2, 'doubtful'), severity: 'high' };
    shop.model.script.correctness = () => report([finding]);
    shop.model.script.challenger = () => conclude('upheld', 'It is so.', finding.citations);
    const task = await shop.fix(writes(lines({ 2: 'doubtful' }), 'asked.txt'), {
      noModel: false,
      lenses: ['correctness'],
    });
    const target = { address: { root: shop.root, id: task.id }, finding: task.findings[0].id };

    shop.model.script.question = () => ({ status: 400, message: 'Broken' });
    shop.person.will([/Ask the Lens/, 'Why is it so?']);
    await shop.run('askLens', target);
    assert.match(shop.person.seen.at(-1), /Broken.*What you typed is kept/s);
    shop.model.script.question = () => call('report', { answer: 'Because.', citations: [] });
    shop.person.will([/Ask the Lens/, true]);
    await shop.run('askLens', target);
    const [{ exchanges }] = (await shop.api.show({ id: task.id })).findings;
    assert.equal(exchanges.at(-1).question, 'Why is it so?');

    shop.person.will([/Which findings/, true], [/1 finding and 0 comments/]);
    await shop.act('sendBack', task);
  },

  async 'a branch name that is refused is offered again'(shop) {
    const task = await shop.fix('echo new > branched.txt');
    shop.git('branch', 'topics');
    shop.person.will([/Accept to a New Branch/, 'topics/new']);
    assert.equal((await shop.act('acceptToBranch', task)).state, 'awaiting-decision');
    shop.git('branch', '-D', 'topics');
    shop.person.will([/Accept to a New Branch/, true]);
    await shop.act('acceptToBranch', task);
    assert.equal(shop.git('show', 'topics/new:branched.txt'), 'new\n');
  },

  async 'Set API Key saves no key that the server rejects'(shop) {
    shop.person.will([/Set API Key/, 'a-wrong-dummy-key'], [/rejected the API key/]);
    await shop.run('setApiKey');
    shop.write({ 'keyed.txt': 'new\n' });
    shop.person.will([/Review My Changes/, 'With the key that works']);
    await shop.run('review');
    const { problem, lenses } = await shop.ended();
    assert.deepEqual([problem, lenses.find(({ id }) => id === 'correctness').status], [null, 'done']);
  },
};
