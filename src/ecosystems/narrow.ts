import { posix } from 'node:path';
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { folderOf, isStatic, packageScripts, programsOf, targetedCommand } from './command.ts';
import { Makefile } from './commands/makefile.ts';
import { rewriteCommand } from './commands/rewrite.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { type Selection, type Selected, SELECTION_VARIABLE, type HookSelection } from './selection.ts';

export interface Narrowed {
  command: string;
  env: Record<string, string>;
}

/** Past this, a pattern of names is too long for a command line. */
const MOST_NAMED = 100;
/** A title that was cut, masked or had a path taken out is not the one that the runner knows. */
const ALTERED = /…$|<temp>|\[(redacted|masked)/i;

/**
 * A form of the check that runs the selected tests, under the names that the whole check gives them, and as few others
 * as the runner allows. The others are absent or skipped. Undefined where only the whole check can run them.
 */
export async function narrow(check: Check, tree: FrozenTree, selection: Selection): Promise<Narrowed | undefined> {
  const selected = selectedOf(selection);
  if (!selected?.length) return undefined;
  if (check.targeted)
    return { command: targetedCommand(check, [...new Set(selected.map(({ file }) => file))]), env: {} };

  const folder = folderOf(check);
  const { programs, staticTargets } = await expand(check.run, tree, folder);
  const forHooks: HookSelection = { tests: {}, rewrites: [] };
  let command = [check.run, ...staticTargets.map((target) => `--assume-old=${target}`)].join(' ');
  let narrowed = 0;
  for (const ecosystem of ECOSYSTEMS) {
    const own = selected.filter(({ file }) => ecosystem.sources.test(file));
    if (own.length === 0) continue;
    const { hooked, rewrite } = (await ecosystem.narrow?.({ tree, folder, command, programs, selected: own })) ?? {};
    if (!hooked && !rewrite) return undefined;
    narrowed += own.length;
    if (hooked) forHooks.tests[ecosystem.id] = hooked;
    const rewritten = rewrite && rewriteCommand(command, rewrite);
    if (rewrite && !rewritten) forHooks.rewrites.push(rewrite);
    command = rewritten ?? command;
  }
  if (narrowed < selected.length) return undefined;
  return { command, env: { [SELECTION_VARIABLE]: JSON.stringify(forHooks) } };
}

function selectedOf(selection: Selection): Selected[] | undefined {
  if ('files' in selection) return selection.files.map((file) => ({ file, titles: [] }));
  const isNamed = (titles: string[]) =>
    selection.tests.length <= MOST_NAMED && !titles.some((one) => ALTERED.test(one));
  const selected = new Map<string, Selected>();
  for (const { file, titles } of selection.tests) {
    if (file === null) return undefined;
    const one = { file, titles: isNamed(titles) ? titles : [] };
    selected.set(JSON.stringify(one), one);
  }
  return [...selected.values()];
}

/** What a command starts, one script or Makefile deep, and the Make targets on its way that only lint. */
async function expand(command: string, tree: FrozenTree, folder: RepoPath) {
  const scripts = await packageScripts(tree, folder);
  const programs = programsOf(command, scripts);
  const staticTargets: string[] = [];
  for (const [program = '', ...words] of programs.slice()) {
    if (program === 'make') {
      for (const { target, commands } of (await Makefile.in(tree, folder)).plan(words)) {
        const started = commands.flatMap((line) => programsOf(line, scripts));
        programs.push(...started);
        const onlyLints = /lint|fmt|format|vet|style|types|typecheck|mypy/.test(target) && started.every(isStatic);
        if (onlyLints && /^[\w-]+$/.test(target) && /^make[\w -]+$/.test(command)) staticTargets.push(target);
      }
    } else if (/^[\w./-]+$/.test(program) && /\/|\.sh$/.test(program)) {
      const text = (await tree.readText(posix.join(folder, program))) ?? '';
      if (/^#!.*sh\b/.test(text) || program.endsWith('.sh')) programs.push(...programsOf(text, scripts));
    }
  }
  return { programs: programs.map((words) => words.join(' ')), staticTargets };
}
