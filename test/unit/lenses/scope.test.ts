import { expect, test } from 'vitest';
import { approvedWrites, reviewScope } from '../../../src/lenses/scope.ts';
import { change } from '../../fixtures/change.ts';
import { policy } from '../../fixtures/policy.ts';

async function found(files, rules, approved) {
  const { findings } = reviewScope((await change(files)).diffs, rules, approved);
  return findings.map(({ severity, rule, path }) => `${severity} ${rule} ${path}`);
}

test('a file outside the brief or protected is high, whether it is added, deleted or moved away', async () => {
  const rules = policy({ paths: { protect: ['src/db/**'] } }, { brief: { scope: ['src/**'] } });
  const before = { 'src/db/a.sql': 'select 1;\n', 'src/db/b.sql': 'drop\n' };
  const after = { 'src/a.sql': 'select 1;\n', 'src/ok.ts': 'ok\n', 'notes.md': 'hello\n' };
  expect(await found({ before, after }, rules)).toEqual([
    'high outside-scope notes.md',
    'high protected src/a.sql',
    'high protected src/db/b.sql',
  ]);
});

test('a path that needs approval is an alarm only if the person did not give it', async () => {
  const asked = (id, action) => ({ type: 'asked', question: { id, kind: 'approval', action } });
  const approved = approvedWrites([
    asked('q1', 'write a.yml'),
    asked('q2', 'write b.yml'),
    asked('q3', 'read c.yml'),
    { type: 'answered', question: 'q1', answer: { choice: 'once' } },
    { type: 'answered', question: 'q2', answer: { choice: 'deny' } },
    { type: 'answered', question: 'q3', answer: { choice: 'once' } },
    { type: 'settled', action: 'write d.yml', answer: { choice: 'task' } },
  ]);
  const after = { 'a.yml': 'a', 'b.yml': 'b', 'c.yml': 'c', 'd.yml': 'd' };
  expect(await found({ after }, policy({ paths: { ask: ['*.yml'] } }), approved)).toEqual([
    'info needs-approval a.yml',
    'high needs-approval b.yml',
    'high needs-approval c.yml',
    'info needs-approval d.yml',
  ]);
});
