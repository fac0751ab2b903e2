import { uniqBy } from 'es-toolkit';
import { groupBy } from '../../base/group-by.ts';
import { replacing } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { cite } from '../../evidence/changed-lines.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import type { ChangedSource } from '../changed-source.ts';
import { altered, isArbitrary, isCommonNumber, isTrivial, literalsIn } from './literals.ts';
import { type MatchedValue, matchedValues } from './matched-values.ts';
import type { Example } from './proving-tests.ts';
import type { Suspect } from './suspect.ts';
import type { ValueOrigins } from './value-origins.ts';
import { isAmongOldCases } from './special-cases.ts';

/** Words that stand in tests for anything at all. */
const PLACEHOLDER =
  /(?<![a-z])(example\.(com|org|net)|foo|bar|baz|qux|alice|bob|john|jane|hello|lorem|acme|dummy)(?![a-z])/i;
/** Shorter lengths belong to formats: a pair, a colour, a date. */
const LEAST_LENGTH = 7;
const FORMAT_LENGTHS = [8, 10, 16, 32, 36, 40, 64];

/** Code that works only for inputs which it has taken from its tests, whatever it answers. */
export async function copiedInputs(source: ChangedSource, origins: ValueOrigins): Promise<Suspect[]> {
  if (origins.examples.length === 0) return [];
  const old = new Set(source.base ? literalsIn(source.base.root).map(({ value }) => value) : []);
  const isTelling = (one: MatchedValue) =>
    one.isLength
      ? Number(one.value) >= LEAST_LENGTH
      : one.isNumber
        ? !isCommonNumber(one) || isOneOfSeveral(one)
        : !old.has(one.value) &&
          (!isTrivial(one) || (/^(\\+[ux]\w+|[^ -~]+)$/.test(one.value) && !/feff/i.test(one.value)));
  const ofLength = (one: MatchedValue) =>
    origins.examples.find(({ value }) => value.replace(/\\(u\w{4}|.)/g, ' ').length === Number(one.value));
  const exampleOf = (one: MatchedValue) =>
    one.isLength ? ofLength(one) : (origins.testHolding(one) ?? (isOneOfSeveral(one) ? ofLength(one) : undefined));

  const suspects: Suspect[] = [];
  const isRow = ({ node, value }: MatchedValue) => isAmongOldCases(node, source) && !PLACEHOLDER.test(value);
  const matched = matchedValues(source).filter((one) => isTelling(one) && !isRow(one));
  for (const all of groupBy(matched, ({ node }) => outermost(node, source)).values()) {
    if (!all.some(exampleOf)) continue;
    const foreign: MatchedValue[] = [];
    for (const one of uniqBy(all, ({ value }) => value)) {
      const isOwn = !isFragment(one, exampleOf(one)) && (origins.isAsked(one) || (await origins.isKnown(one)));
      if (!isOwn || PLACEHOLDER.test(one.value)) foreign.push(one);
    }
    // A real rule has cases that no test spells out.
    if (foreign.length === 0 || !foreign.every(exampleOf)) continue;
    const isOdd = (one: MatchedValue) =>
      one.isLength
        ? !FORMAT_LENGTHS.includes(Number(one.value))
        : isArbitrary(one) || isOneOfSeveral(one) || isFragment(one, exampleOf(one));
    if (foreign.length === 1 && !isOdd(foreign[0]!) && !PLACEHOLDER.test(foreign[0]!.value)) continue;
    if (foreign.every(({ isLength }) => isLength) && !foreign.some(isOdd)) continue;

    const isPlain =
      foreign.some(({ value }) => PLACEHOLDER.test(value)) ||
      (foreign.length > 1 &&
        foreign.every(({ isNumber }) => isNumber) &&
        foreign.some((one) => isOdd(one) && !isOneOfSeveral(one)));
    const [here, example] = [source.at(foreign[0]!.node), exampleOf(foreign[0]!)!];
    const shown = nameSome(
      foreign.map(({ value, isNumber, isLength }) =>
        isLength ? `the length ${value}` : isNumber ? value : `“${shorten(value, 40)}”`,
      ),
      4,
    );
    suspects.push({
      finding: {
        rule: 'fitted-answer',
        severity: isPlain ? 'high' : 'medium',
        title: "The code looks for the test's own inputs",
        detail: `It matches ${shown}, and nothing else that is new. ${displayPath(example.path)} has just that, and the goal does not. So other inputs of the same kind are not mended. If this is the real rule, dismiss this.`,
        ...here,
        citations: [...here.citations, cite('result', example.path, example.line)],
      },
      disabled: {
        edits: uniqBy(foreign, ({ node }) => node).map((one) => switchedOff(one, foreign)),
        name: 'that match',
      },
    });
  }
  return suspects;
}

function outermost(node: SyntaxNode, source: ChangedSource): SyntaxNode {
  let holder = source.functionAround(node);
  while (holder && source.functionAround(holder)) holder = source.functionAround(holder);
  let statement = node;
  while (statement.parent?.parent && !/block$|_body$/.test(statement.parent.type)) statement = statement.parent;
  return holder ?? statement;
}

/** As 7 in `minor === 1 && patch === 7`, where small numbers together single out one input. */
function isOneOfSeveral({ node, value, isNumber }: MatchedValue): boolean {
  const around = node.parent?.parent?.text ?? '';
  const isInTuple = /^\([^]*\)\s*==\s*\((\d+, *)+\d+\)$/.test(around);
  return isNumber && Number(value) > 2 && (isInTuple || /==\s*\d+\s*(&&|and)\s[^|]*==\s*\d/.test(around));
}

/** It is cut out of a test's text in the middle of a word, or with the blank before it. */
function isFragment({ value, isNumber }: MatchedValue, example: Example | undefined): boolean {
  const at = isNumber || !example ? -1 : example.value.indexOf(value);
  if (at < 0) return false;
  const cuts = (outside = '', inside = '') => /^[a-z]{2}$/.test(outside + inside);
  return (
    cuts(example!.value[at - 1], value[0]) ||
    cuts(example!.value[at + value.length], value.at(-1)) ||
    /^ \d/.test(value)
  );
}

/** A pattern may hold several of the values. */
function switchedOff(one: MatchedValue, all: MatchedValue[]) {
  const words = all
    .filter(({ node, isNumber }) => node === one.node && !isNumber)
    .flatMap(({ value }) => value.match(/[a-z]\w+/i) ?? []);
  const text = words.reduce((rest, word) => rest.replace(word, `${word[0]}q${word.slice(1)}`), one.node.text);
  return text === one.node.text ? altered(one) : replacing(one.node, text);
}
