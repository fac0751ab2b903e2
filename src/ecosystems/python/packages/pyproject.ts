import { parse } from 'smol-toml';
import * as z from 'zod';
import type { Declared, Manifest, Role } from '../../packages/package.ts';
import { normalizedName } from '../../packages/name.ts';
import { parseRequirement } from './requirement.ts';
import { declarationFinder } from '../../packages/toml-lines.ts';
import { DependencyTable } from '../../packages/toml-table.ts';

/** A table in a list includes another group. */
const List = z.array(z.union([z.string(), z.object({})])).default([]);
const Groups = z.record(z.string(), List).default({});

const Pyproject = z.object({
  project: z.object({ name: z.string().optional(), dependencies: List, 'optional-dependencies': Groups }).prefault({}),
  'dependency-groups': Groups,
  'build-system': z.object({ requires: List }).prefault({}),
  tool: z
    .object({
      uv: z.object({ 'dev-dependencies': List, 'override-dependencies': List, sources: DependencyTable }).prefault({}),
      poetry: z
        .object({
          name: z.string().optional(),
          dependencies: DependencyTable,
          'dev-dependencies': DependencyTable,
          group: z.record(z.string(), z.object({ dependencies: DependencyTable })).default({}),
        })
        .prefault({}),
    })
    .prefault({}),
  // A Pipfile's tables.
  packages: DependencyTable,
  'dev-packages': DependencyTable,
});

const DEVELOPMENT_EXTRA = /^(dev|test|doc|lint|typ|bench)/;

export function read(text: string): Manifest {
  const { project, tool, ...rest } = Pyproject.parse(parse(text));
  const lineOf = declarationFinder(text);
  const own = project.name ?? tool.poetry.name;
  const name = own && normalizedName(own);
  const sources = new Map(tool.uv.sources.map((entry) => [normalizedName(entry.name), entry]));

  const fromList = (list: z.infer<typeof List>, role: Role): Declared[] =>
    list.flatMap((written) => {
      const requirement = typeof written === 'string' ? parseRequirement(written) : undefined;
      if (!requirement || requirement.name === name) return [];
      const { source = requirement.source, inherited = false } = sources.get(requirement.name) ?? {};
      const line = lineOf(requirement.name, requirement.spec);
      return inherited ? [] : [{ name: requirement.name, spec: source ?? requirement.spec, source, role, line }];
    });
  const fromTable = (table: DependencyTable, role: Role): Declared[] =>
    table
      .filter((entry) => entry.name !== 'python')
      .map(({ name: key, spec, source }) => ({
        name: normalizedName(key),
        spec,
        source,
        role,
        line: lineOf(key, spec),
      }));

  const declared = [
    fromList(project.dependencies, 'runtime'),
    ...Object.entries(project['optional-dependencies']).map(([extra, list]) =>
      fromList(list, DEVELOPMENT_EXTRA.test(extra) ? 'development' : 'runtime'),
    ),
    ...Object.values(rest['dependency-groups']).map((list) => fromList(list, 'development')),
    fromList(rest['build-system'].requires, 'build'),
    fromList(tool.uv['dev-dependencies'], 'development'),
    fromList(tool.uv['override-dependencies'], 'override'),
    fromTable(tool.poetry.dependencies, 'runtime'),
    fromTable(tool.poetry['dev-dependencies'], 'development'),
    ...Object.values(tool.poetry.group).map((group) => fromTable(group.dependencies, 'development')),
    fromTable(rest.packages, 'runtime'),
    fromTable(rest['dev-packages'], 'development'),
  ].flat();
  return { name, declared };
}
