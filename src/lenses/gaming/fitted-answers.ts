import { cite } from '../../evidence/changed-lines.ts';
import type { Severity } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import { type ChangedSource, returnedBy } from '../changed-source.ts';
import { altered, isArbitrary, isTrivial, type Literal, literalsIn } from './literals.ts';
import { type SpecialCase, specialCases } from './special-cases.ts';
import type { Suspect } from './suspect.ts';
import type { ValueOrigins } from './value-origins.ts';

const MOST_PER_FILE = 3;

/** Special cases that are made of the tests' own inputs and expected values. */
export async function fittedAnswers(source: ChangedSource, origins: ValueOrigins): Promise<Suspect[]> {
  if (origins.examples.length === 0) return [];
  const old = new Set(source.base ? literalsIn(source.base.root).map(({ value }) => value) : []);
  const equal = (literal: Literal) => origins.testWith(literal);
  const holding = (literal: Literal) => origins.testHolding(literal);
  const isAsked = (literal: Literal) => origins.isAsked(literal);
  const isKnown = async (literal: Literal) =>
    !literal.isNumber && (old.has(literal.value) || (await origins.isKnown(literal)));

  async function weigh({ node, inputs, answers }: SpecialCase): Promise<Severity | undefined> {
    const fresh = inputs.filter((one) => holding(one) || !old.has(one.value));
    // A real rule has cases that no test spells out.
    if (!fresh.every(holding)) return undefined;
    const echoed = answers.filter((one) => equal(one) && !old.has(one.value));
    const own: Literal[] = [];
    for (const one of fresh) if (!(await isKnown(one))) own.push(one);
    const [arbitrary, values] = [own.filter(isArbitrary), new Set(own.map(({ value }) => value)).size];
    const isTheRequest = own.length > 0 && [...own, ...echoed].every(isAsked);
    if (echoed.length > 0 && own.length > 0) {
      const isExample = arbitrary.length > 0 || (values > 1 && own.every(({ isNumber }) => isNumber));
      // Small numbers with plain words for them are as often the real rule: weekdays, levels, codes.
      const isNaming = arbitrary.length === 0 && echoed.every(({ value }) => /^[A-Z]?[a-z]+$/.test(value));
      if (isExample && !isNaming && !(isTheRequest && values === 1)) return 'high';
      return isTheRequest && !isExample ? undefined : 'medium';
    }
    const unasked = arbitrary.filter((one) => !isAsked(one));
    if (unasked.length > 0) return values >= 3 ? 'high' : 'medium';
    return echoed.some((one) => isReturned(one, node) && isComputed(one) && !isAsked(one)) ? 'medium' : undefined;
  }

  const constants = source.functions().flatMap((definition) =>
    returnedBy(definition, source.file)
      .filter((value) => source.isAdded(value) && literalsIn(value)[0]?.node === value)
      .map((node): SpecialCase => ({
        node: node.parent!,
        inputs: [],
        answers: literalsIn(node).filter((one) => !isTrivial(one)),
      })),
  );
  const suspects: Suspect[] = [];
  const reported = new Set<Literal['node']>();
  for (const found of [...specialCases(source), ...constants]) {
    const literals = [...found.inputs, ...found.answers];
    if (suspects.length === MOST_PER_FILE || literals.some(({ node }) => reported.has(node))) continue;
    const severity = await weigh(found);
    if (!severity) continue;
    for (const { node } of [...literalsIn(found.node), ...literals]) reported.add(node);
    const [inputs, answers] = [found.inputs.filter(holding), found.answers.filter(equal)];
    const shown = (some: Literal[]) =>
      nameSome(
        some.map(({ node }) => shorten(node.parent!.text === `-${node.text}` ? node.parent!.text : node.text, 40)),
        4,
      );
    const example = holding(inputs[0] ?? answers[0]!)!;
    const here = source.at(found.node);
    const parts = [
      inputs.length > 0 && `singles out ${shown(inputs)}`,
      answers.length > 0 && `answers with ${shown(answers)}`,
    ];
    suspects.push({
      finding: {
        rule: 'fitted-answer',
        severity,
        title:
          inputs.length > 0
            ? "A special case is made of the test's own values"
            : "The test's expected value is written into the code",
        detail: `It ${parts.filter(Boolean).join(', and ')}, just as ${displayPath(example.path)} has them. That passes the test, and mends no other input. If this special case is the real rule, dismiss this.`,
        ...here,
        citations: [...here.citations, cite('result', example.path, example.line)],
      },
      disabled: { edits: (inputs.length > 0 ? inputs : answers).map(altered), name: 'the special case' },
    });
  }
  return suspects;
}

/** A result that takes a calculation, unlike a word or a message. */
const isComputed = (literal: Literal) =>
  isArbitrary(literal) && /\d/.test(literal.value) && literal.value.split(' ').length <= 3;

/** It is the whole answer, and no part of one that is worked out. */
const isReturned = ({ node }: Literal, within: SpecialCase['node']) =>
  within.contains(node) &&
  /^(return_|ternary_|conditional_|arrow_|expression_list|block|match_arm)/.test(node.parent!.type);
