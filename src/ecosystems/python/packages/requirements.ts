import { splitLines } from '../../../record/text.ts';
import type { Declared, Manifest } from '../../packages/package.ts';
import { normalizedName } from '../../packages/name.ts';
import { parseRequirement } from './requirement.ts';

interface Requirement extends Declared {
  hashes: string[];
  /** What pip-compile says needs it: packages, or the files that it compiled. */
  via: string[];
}

/** Options that take a value and name no package. */
const OPTION = /^-(?!e\b|-editable\b)/;
/** pip ends a line, and so a comment, at each of these too. Git does not. */
const LINE_END = /[\r\v\f\x1c-\x1e\x85\u2028\u2029]/;

export function readRequirements(text: string): Requirement[] {
  const found: Requirement[] = [];
  let pending: { text: string; line: number } | undefined;
  let inVia = false;
  const lines = [...splitLines(text), ''].flatMap((whole, index) =>
    whole.split(LINE_END).map((part) => [index, part] as const),
  );
  for (const [index, written] of lines) {
    const [, code = '', comment = ''] = /^(.*?)(?:(?:^|\s)#(.*))?$/s.exec(written) ?? [];
    pending = { text: `${pending?.text ?? ''} ${code.replace(/\\\s*$/, '')}`, line: pending?.line ?? index + 1 };
    if (/\\\s*$/.test(code)) continue;
    const [entry, line] = [pending.text.trim(), pending.line];
    pending = undefined;
    if (entry && !OPTION.test(entry)) {
      const requirement = parseRequirement(entry.replace(/^(-e|--editable)[\s=]*/, '').split(/\s--[a-z]/)[0]!);
      const hashes = [...entry.matchAll(/--hash[= ](\S+)/g)].map((match) => match[1]!);
      if (requirement) found.push({ ...requirement, role: 'runtime', line, hashes, via: [] });
    }
    const via: string | undefined =
      /^ via\b(.*)/.exec(comment)?.[1] ?? (inVia && !entry ? /^ {3}(\S.*)/.exec(comment)?.[1] : undefined);
    inVia = via !== undefined;
    const needers = via?.split(',').map((needer) => needer.trim()) ?? [];
    found.at(-1)?.via.push(...needers.filter(Boolean).map((name) => (/\s/.test(name) ? name : normalizedName(name))));
  }
  return found;
}

/** A line that a compiler wrote belongs to the lockfile. The manifest is what a person wrote. */
export function read(text: string): Manifest {
  return { declared: readRequirements(text).filter(({ via }) => via.length === 0) };
}
