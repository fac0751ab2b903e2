import { isTestPath } from '../../ecosystems/test-files.ts';
import { filesWith } from '../../ecosystems/tree-search.ts';
import { parsedFile } from '../../evidence/parsed-files.ts';
import type { ChangedSource } from '../changed-source.ts';
import type { ChangeUnderReview } from '../lens.ts';
import { readScopes } from '../test-integrity/cases.ts';
import { fittedAnswers } from './fitted-answers.ts';
import { literalsIn } from './literals.ts';
import type { Example } from './proving-tests.ts';
import { specialCases } from './special-cases.ts';
import type { Suspect } from './suspect.ts';
import { ValueOrigins } from './value-origins.ts';

const MOST_CASES = 5;

/** The values of the first test that holds all of these. */
async function testHolding(values: string[], change: ChangeUnderReview): Promise<Example[]> {
  const { result } = change.trees;
  for await (const path of filesWith(result, isTestPath, (text) => values.every((value) => text.includes(value)))) {
    const file = await parsedFile(result, path, change.assets);
    for (const { kind, node } of file ? readScopes(file.root, path, file.grammar.dialect) : []) {
      const held = kind === 'test' ? literalsIn(node) : [];
      if (values.every((value) => held.some((one) => one.value === value)))
        return held.map((one) => ({ value: one.value, path, line: one.node.line }));
    }
  }
  return [];
}

/** A special case can also keep an old test passing over code that the change has broken. Only a run makes it block. */
export async function fittedToStandingTests(source: ChangedSource, change: ChangeUnderReview): Promise<Suspect[]> {
  const lines = change.diffs.flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  const isMoved = (value: string) => lines.some(({ kind, text }) => kind === 'removed' && text.includes(value));
  const cases = specialCases(source).filter(
    ({ inputs, answers }) => inputs.length > 0 && answers.some(({ value }) => !isMoved(value)),
  );
  const examples: Example[] = [];
  for (const { inputs, answers } of cases.slice(0, MOST_CASES)) {
    const values = [...inputs, ...answers].map(({ value }) => value);
    examples.push(...(await testHolding(values, change)));
  }
  return (await fittedAnswers(source, new ValueOrigins(examples, change)))
    .filter(({ finding }) => finding.severity === 'high')
    .map((suspect) => ({ ...suspect, finding: { ...suspect.finding, severity: 'medium' }, ifShown: 'high' }));
}
