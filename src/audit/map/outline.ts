import { groupBy } from '../../base/group-by.ts';
import type { MappedFile } from '../../record/audit.ts';
import { displayPath } from '../../record/path.ts';
import { count, nameSome, shorten } from '../../record/text.ts';

const MOST_ROWS = 300;
const MOST_NAMES = 5;

function kindsOf(label: string, kinds: string[]): string[] {
  const tallies = [...groupBy(kinds, (kind) => kind)].map(([kind, all]) => `${kind} ${all.length}`);
  return tallies.length ? [`${label}: ${tallies.join(', ')}`] : [];
}

function row(name: string, files: MappedFile[]): string {
  const lines = files.reduce((sum, file) => sum + file.lines, 0);
  const units = name.endsWith('/') ? [] : files[0]!.units;
  const names = units.filter((unit) => unit.name && !unit.name.includes('.')).map((unit) => shorten(unit.name, 40));
  const facts = [
    name.endsWith('/') ? `${count(files.length, 'file')}, ${count(lines, 'line')}` : count(lines, 'line'),
    ...kindsOf(
      'entry points',
      files.flatMap(({ entries }) => entries.map(({ kind }) => kind)),
    ),
    ...kindsOf(
      'sinks',
      files.flatMap(({ sinks }) => sinks.map(({ danger }) => danger)),
    ),
    ...(names.length ? [`defines ${nameSome(names, MOST_NAMES)}`] : []),
  ];
  return `${displayPath(name)} (${facts.join('; ')})`;
}

/** The map as a model reads it: a row for each file if they fit, else for each folder at the deepest level that does. */
export function outline(files: MappedFile[]): string {
  const atDepth = (depth: number) =>
    groupBy(files, ({ path }) => {
      const parts = path.split('/');
      return parts.length > depth ? `${parts.slice(0, depth).join('/')}/` : path;
    });
  let depth = files.reduce((most, { path }) => Math.max(most, path.split('/').length), 1);
  while (depth > 1 && atDepth(depth).size > MOST_ROWS) depth -= 1;
  const rows = [...atDepth(depth)].map(([name, some]) => row(name, some));
  return [...rows.slice(0, MOST_ROWS), ...(rows.length > MOST_ROWS ? [`${rows.length - MOST_ROWS} more`] : [])].join(
    '\n',
  );
}
