import { posix } from 'node:path';
import type { Narrowing, NarrowingRequest } from '../selection.ts';
import { relativeTo } from '../tree-files.ts';
import { testFunctions } from './locate.ts';

export async function narrow({ tree, folder, programs, selected }: NarrowingRequest): Promise<Narrowing | undefined> {
  const calls = programs.filter((program) => /^go test( |$)/.test(program));
  if (calls.length === 0 || calls.some((call) => / -(args|C)\b/.test(call))) return undefined;
  const names = new Set<string>();
  let isWhole = calls.some((call) => / --?(test\.)?run\b/.test(call));
  for (const { file, titles } of selected) {
    // Subtests are left to their function: one may need what an earlier one did.
    const text = (await tree.readText(file)) ?? '';
    const own = titles[1] === undefined ? testFunctions(text) : [titles[1]];
    isWhole ||= titles[1] === undefined && (own.length === 0 || /^func \(.*\) Test/m.test(text));
    for (const name of own) names.add(name);
  }
  const packages = new Set(
    selected.map(({ file }) => `./${relativeTo(folder, posix.dirname(file))}`.replace(/\/\.$/, '')),
  );
  return {
    rewrite: {
      program: 'go',
      verbs: ['test'],
      drop: ['.', './*', '*...', '$(*', '`*', ...(await moduleGlobs(tree, folder))],
      valued: ['-coverpkg', '-coverprofile', '-o', '-modfile', '-exec', '-outputdir'],
      add: [...packages, ...(isWhole ? [] : [`-run=^(${[...names].join('|')})$`])],
    },
  };
}

/** A script may list the packages by their import paths. */
async function moduleGlobs(tree: NarrowingRequest['tree'], folder: string): Promise<string[]> {
  const name = /^module\s+"?([^\s"]+)/m.exec((await tree.readText(posix.join(folder, 'go.mod'))) ?? '')?.[1];
  return name ? [name, `${name}/*`] : [];
}
