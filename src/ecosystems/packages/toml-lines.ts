import { addTo } from '../../base/group-by.ts';
import { splitLines } from '../../record/text.ts';
import { normalizedName } from './name.ts';

/**
 * The TOML parser keeps no positions. This finds the line that declares a name: as a key, as the last part of a table's
 * header, or at the start of a string. Of several, it prefers one in a table of dependencies that also holds `spec`.
 */
export function declarationFinder(text: string): (name: string, spec: string) => number {
  const mentions = new Map<string, { line: number; text: string; table: string }[]>();
  let table = '';
  for (const [index, line] of splitLines(text).entries()) {
    if (/^\s*#/.test(line)) continue;
    table = /^\s*\[+([^\]]*)\]+\s*(#|$)/.exec(line)?.[1] ?? table;
    for (const match of line.matchAll(/^\s*([\w-]+)\s*[=.]|\.([\w-]+)\]|["'](\w[\w.-]*)/g)) {
      const name = normalizedName(match[1] ?? match[2] ?? match[3]!);
      addTo(mentions, name, { line: index + 1, text: line.replace(/\s/g, ''), table });
    }
  }
  return (name, spec) => {
    const all = mentions.get(normalizedName(name)) ?? [];
    const declaring = all.filter((mention) => /depend|packages|patch|build-system|^project$/.test(mention.table));
    const exact = declaring.find((mention) => mention.text.includes(spec.replace(/\s/g, '')));
    return (exact ?? declaring[0] ?? all[0])?.line ?? 1;
  };
}
