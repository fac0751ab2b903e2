import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Declared, Manifest, Role } from '../../packages/package.ts';
import { declarationFinder } from '../../packages/toml-lines.ts';
import { DependencyTable } from '../../packages/toml-table.ts';

const Tables = z.object({
  dependencies: DependencyTable,
  'build-dependencies': DependencyTable,
  'dev-dependencies': DependencyTable,
});

const CargoToml = Tables.extend({
  package: z.object({ name: z.string().optional() }).optional(),
  workspace: Tables.prefault({}),
  target: z.record(z.string(), Tables).default({}),
  patch: z.record(z.string(), DependencyTable).default({}),
  replace: DependencyTable,
});

export function read(text: string): Manifest {
  const cargo = CargoToml.parse(parse(text));
  const lineOf = declarationFinder(text);
  // An inherited dependency is declared, and gets its card, in the workspace's own manifest.
  const from = (table: DependencyTable, role: Role): Declared[] =>
    table.flatMap(({ inherited, ...entry }) =>
      inherited ? [] : [{ ...entry, role, line: lineOf(entry.name, entry.spec) }],
    );
  const declared = [
    ...[cargo, cargo.workspace, ...Object.values(cargo.target)].flatMap((tables) => [
      from(tables.dependencies, 'runtime'),
      from(tables['build-dependencies'], 'development'),
      from(tables['dev-dependencies'], 'development'),
    ]),
    ...[cargo.replace, ...Object.values(cargo.patch)].map((table) => from(table, 'override')),
  ].flat();
  return { name: cargo.package?.name, declared };
}
