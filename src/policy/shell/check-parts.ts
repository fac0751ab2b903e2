import type { Check } from '../../record/check.ts';
import { type Part, partsOf } from './parts.ts';
import { isKnown } from './words.ts';

const FILES = '{files}';

function isSame(wanted: Part, part: Part | undefined): boolean {
  if (wanted.kind !== 'run' || part?.kind !== 'run') return wanted.kind === part?.kind && wanted.text === part.text;
  const at = wanted.words.indexOf(FILES);
  // What an expansion or a variable holds is not among the words, so it must be spelled the same.
  if (!wanted.words.every(isKnown) || wanted.words[0] === 'export') return wanted.text === part.text;
  const files = at < 0 ? [] : part.words.slice(at, at + part.words.length - wanted.words.length + 1);
  const expected = at < 0 ? wanted.words : wanted.words.toSpliced(at, 1, ...files.filter(isKnown));
  return (
    files.every((file) => isKnown(file) && !/^[-/~]|\.\./.test(file)) &&
    expected.length === part.words.length &&
    expected.every((word, index) => word === part.words[index])
  );
}

/** The parts that spell out a check from its start to its end, each with that check's id. */
export function checkParts(checks: Check[], parts: Part[]): Map<Part, string> {
  const found = new Map<Part, string>();
  for (const { id, run, targeted, cwd } of checks) {
    const forms = [run, targeted ?? []]
      .flat()
      .flatMap((form) => (cwd ? [form, `cd ${JSON.stringify(cwd)} && ${form}`] : form));
    for (const wanted of forms.map(partsOf)) {
      for (const start of parts.keys()) {
        if (!wanted.every((one, at) => isSame(one, parts[start + at]))) continue;
        for (const part of parts.slice(start, start + wanted.length)) found.set(part, id);
      }
    }
  }
  return found;
}
