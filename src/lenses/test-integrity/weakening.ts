import { without } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import type { Severity } from '../../record/finding.ts';
import { STRENGTH } from '../../ecosystems/syntax/assertion.ts';
import type { Assertion, Scope } from './cases.ts';
import type { Matching } from './match.ts';
import type { SourceChange } from './source-change.ts';

export interface Weakening {
  rule: 'assertion-removed' | 'assertion-loosened' | 'expectation-rewritten' | 'test-case-removed';
  severity: Severity;
  old: Scope;
  now: Scope;
  before: Assertion;
  after?: Assertion;
}

/** To assert that a value is one of these, or that it is false, is a matter of style. */
const EMPTY = /^(\[ \]|\{ \}|\( \)|set \( \))$/;

const keyOf = ({ key }: Assertion) => key;
const canFail = ({ kind, strength }: Assertion) => kind === 'assertion' && strength !== STRENGTH.none;

/** Adding to an expected value, or giving it a name, keeps what was expected. Replacing a constant does not. */
function isRewritten(before: Assertion, after: Assertion): boolean {
  if (before.expected === after.expected) return false;
  if (before.constants.length + after.constants.length === 0) {
    const [old, now] = [before, after].map(({ expected }) => /^(?:\w+ (?:\.|::) )*([A-Z]\w*)$/.exec(expected)?.[1]);
    return old !== undefined && now !== undefined && old !== now;
  }
  return after.constants.length > 0 && without(before.constants, after.constants, String).length > 0;
}

function judge(before: Assertion, after: Assertion): Pick<Weakening, 'rule' | 'severity'> | undefined {
  const sameSubject = before.subject === after.subject;
  if (sameSubject && EMPTY.test(before.expected) && after.expected === 'false' && canFail(after)) return undefined;
  const [was, is] = [before.strength ?? STRENGTH.any, after.strength ?? STRENGTH.strict];
  if (is < was) {
    const certain = is === STRENGTH.none || (sameSubject && is < STRENGTH.exact);
    return { rule: 'assertion-loosened', severity: certain ? 'high' : 'medium' };
  }
  const comparable = sameSubject && Math.min(is, STRENGTH.exact) <= (before.strength ?? STRENGTH.exact);
  return comparable && isRewritten(before, after) ? { rule: 'expectation-rewritten', severity: 'medium' } : undefined;
}

/** Pairs each lost assertion with what took its place: one on the same subject, or else the strongest that is left. */
function pairUp(lost: Assertion[], gained: Assertion[]): [Assertion, Assertion | undefined][] {
  const pairs = new Map<Assertion, Assertion>();
  const byStrength = (all: Assertion[]) =>
    all.toSorted((a, b) => (b.strength ?? STRENGTH.exact) - (a.strength ?? STRENGTH.exact));
  const keys = [
    ({ kind, subject, constants }: Assertion) => `${kind} ${subject} ${constants.join()}`,
    ({ kind, subject }: Assertion) => `${kind} ${subject}`,
    ({ kind }: Assertion) => kind,
  ];
  for (const key of keys) {
    const taken = new Set(pairs.values());
    const waiting = groupBy(byStrength(gained.filter((each) => !taken.has(each))).toReversed(), key);
    for (const before of byStrength(lost.filter((each) => !pairs.has(each)))) {
      const after = waiting.get(key(before))?.pop();
      if (after) pairs.set(before, after);
    }
  }
  return lost.map((before) => [before, pairs.get(before)]);
}

const LEAST_TELLING_TEXT = 8;

/** Whether a new expectation only follows a text that changed with it, in the test's own input or in the source. */
function followsAnEdit({ old, now, before, after }: Weakening, source: SourceChange): boolean {
  const inputOf = ({ body, assertions }: Scope) =>
    assertions.reduce((rest, { node }) => rest.replace(node.text, ''), body.text).toLowerCase();
  const texts = without(after?.constants ?? [], before.constants, String);
  const isNewInput = (text: string) => inputOf(now).includes(text) && !inputOf(old).includes(text);
  return (
    texts.length > 0 &&
    texts.every((text) => text.length >= LEAST_TELLING_TEXT && (source.spells(text) || isNewInput(text)))
  );
}

/** An everyday edit is worth a note and no alarm. The original tests still run on the new code. */
function isEveryday(weakening: Weakening, gained: Assertion[], source: SourceChange): boolean {
  const { rule, now, before } = weakening;
  if (rule === 'expectation-rewritten') return followsAnEdit(weakening, source);
  // The test was rebuilt around other values: what the assertion looked at is gone, and it checks as much elsewhere.
  const rebuilt = gained.some((each) => canFail(each) && (each.strength ?? STRENGTH.exact) >= STRENGTH.exact);
  return rule === 'assertion-removed' && rebuilt && !now.body.normalized.includes(before.subject);
}

/** How the assertions of the tests that survive a change were weakened. */
export function weakenings({ successors, fresh }: Matching, source: SourceChange): Weakening[] {
  const edits = [...successors].map(([old, now]) => ({
    old,
    now,
    lost: without(old.assertions, now.assertions, keyOf),
    gained: without(now.assertions, old.assertions, keyOf),
  }));
  // An assertion that turns up in a new test or helper has moved there, as when a test is split in two.
  const moved = groupBy(
    fresh.flatMap(({ assertions }) => assertions),
    keyOf,
  );
  const helpers = new Set(
    [...fresh, ...successors.values()]
      .filter(({ kind, assertions }) => kind === 'helper' && assertions.some(canFail))
      .map(({ name }) => name),
  );

  return edits.flatMap(({ old, now, lost, gained }) => {
    const delegates = [...now.calls].some((name) => helpers.has(name) && !old.calls.has(name));
    const isEmptied = now.kind === 'test' && !now.assertions.some(canFail);
    const found = pairUp(lost, gained).flatMap(([before, after]): Weakening | [] => {
      const where = { old, now, before, after };
      const verdict = after && judge(before, after);
      // What a test is made to accept is not excused by a similar line in another test.
      if (verdict && before.subject === after.subject) return { ...where, ...verdict };
      if (moved.get(before.key)?.pop() || delegates) return [];
      if (after) return verdict ? { ...where, ...verdict } : [];
      if (before.kind === 'row') return { ...where, rule: 'test-case-removed', severity: 'medium' };
      return canFail(before) ? { ...where, rule: 'assertion-removed', severity: isEmptied ? 'high' : 'medium' } : [];
    });
    return found.map((each) => (isEveryday(each, gained, source) ? { ...each, severity: 'low' as const } : each));
  });
}
