import type { RaisedFinding } from '../record/finding.ts';

export type Wording = Pick<RaisedFinding, 'lens' | 'model' | 'rule' | 'title' | 'detail'>;

/** The share of words in common at which two accounts of one place tell of one fault. */
const SOMEWHAT_ALIKE = 0.1;
export const ALIKE = 0.35;

/** The kinds of fault, as model lenses name them, that each model-free lens also finds. */
const KINDS_OF: Record<string, string[]> = {
  'trust-boundary': ['injection', 'authorization', 'crypto', 'exhaustion'],
  secrets: ['exposure'],
  dependencies: ['dependency'],
  permissions: ['build', 'migration'],
  'test-integrity': ['tests'],
  gaming: ['tests'],
};

const FILLER = new Set(
  'the and that this with when which from into now not for are can has was its any but then than will trigger effect'.split(
    ' ',
  ),
);

function stemsOf({ title, detail }: Wording): Set<string> {
  const words = `${title} ${detail}`.match(/\p{Lu}?\p{Ll}{2,}|\p{L}{2,}/gu) ?? [];
  return new Set(
    words
      .map((word) => word.toLowerCase())
      .filter((word) => word.length > 2 && !FILLER.has(word))
      .map((word) => word.replace(/(ing|ed|e?s)$/, '').slice(0, 6)),
  );
}

/** From 0 to 1: Dice's coefficient of the two findings' word stems. */
export function likeness(a: Wording, b: Wording): number {
  const [ours, theirs] = [stemsOf(a), stemsOf(b)];
  return (2 * [...ours].filter((stem) => theirs.has(stem)).length) / (ours.size + theirs.size || 1);
}

function kindsOf({ lens, model, rule }: Wording): string[] {
  if (model === undefined) return KINDS_OF[lens] ?? [];
  return rule && rule !== 'other' ? [rule] : [];
}

/** For findings at one place, at least one of them a model's. In doubt they stay apart, which hides nothing. */
export function tellsOfSameFault(a: Wording, b: Wording, { blameOneLine = false } = {}): boolean {
  const oneKind = kindsOf(a).some((kind) => kindsOf(b).includes(kind));
  return likeness(a, b) >= (oneKind || blameOneLine ? SOMEWHAT_ALIKE : ALIKE);
}

/** Whether `b` is `a` come back, in another round or task. */
export function isRecurrence(a: Wording & { fingerprint: string }, b: Wording & { fingerprint: string }): boolean {
  return a.fingerprint === b.fingerprint && (a.model === undefined || tellsOfSameFault(a, b));
}
