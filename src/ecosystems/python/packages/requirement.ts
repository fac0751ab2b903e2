import type { Declared } from '../../packages/package.ts';
import { normalizedName } from '../../packages/name.ts';

const ADDRESS = /^([\w+]+:\/\/|git\+|file:|\.{0,2}\/|\.(\[|$))/;
const NAMED = /^([a-z0-9][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:@\s*(\S+)|\(?\s*((?:[<>=!~][^;()]*)?)\)?)\s*(?:;.*)?$/is;

/** Reads one PEP 508 requirement, or pip's bare address. Undefined for the project's own folder. */
export function parseRequirement(written: string): Pick<Declared, 'name' | 'spec' | 'source'> | undefined {
  const text = written.trim();
  if (/^(file:)?\.\/?(\[[^\]]*\])?$/.test(text)) return undefined;
  if (ADDRESS.test(text) || (/^\S+\.(whl|zip|tar\.gz)$/.test(text) && !NAMED.exec(text)?.[2])) {
    const source = text.split(/\s/)[0]!;
    const lastPart = source.replace(/[#[].*|\/+$/, '').replace(/^.*\//, '');
    const name = /[#&]egg=([\w.-]+)/.exec(source)?.[1] ?? lastPart.replace(/(-\d|\.git\b|@).*/, '');
    return { name: normalizedName(name), spec: source, source };
  }
  const [, name, source, range = ''] = NAMED.exec(text) ?? [];
  if (!name) throw new Error(`"${text}" is not a requirement`);
  return { name: normalizedName(name), spec: source ?? (range.replace(/\s/g, '') || '*'), source };
}
