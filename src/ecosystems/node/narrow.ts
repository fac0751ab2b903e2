import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import type { Narrowing, NarrowingRequest } from '../selection.ts';
import { packageScripts } from './scripts.ts';
import type { Rewrite } from '../commands/rewrite.ts';
import { folderWith, pathsIn, relativeTo } from '../tree-files.ts';

/** The runners whose hook can leave tests out. */
const HOOKED = /(^|[ /])(vitest|jest|_?mocha|tap|tape|jasmine|borp|react-scripts test|--test)(\.m?js)?( |$)/;
const HOOKED_PACKAGE = /"(vitest|jest|mocha|tap|jasmine)":\s*"/;
/** Commands that run each workspace's own script, whose runner is then hooked. */
const ACROSS_WORKSPACES =
  /(^| )(--workspaces|-ws|--recursive|workspaces (foreach|run)|turbo|lerna|nx)( |$)|\bpnpm (\S+ )*(-r|--filter|-F)\b/;

export async function narrow(request: NarrowingRequest): Promise<Narrowing | undefined> {
  const { tree, folder, command, programs, selected } = request;
  if (programs.some((program) => /^bun test( |$)/.test(program))) return { rewrite: bunArguments(request) };
  const scripts = Object.values(await packageScripts(tree, folder)).filter((script) => /\btest/.test(script));
  // A hook finds its runner behind any script. Where the command starts none, the run is merely whole.
  const manifest = (await tree.readText(posix.join(folder, 'package.json'))) ?? '';
  const isHooked =
    programs.some((program) => HOOKED.test(program)) ||
    (HOOKED_PACKAGE.test(manifest) && !programs.some((program) => /^(ava|uvu)\b/.test(program)));
  if (!isHooked && ![command, ...programs, ...scripts].some((text) => ACROSS_WORKSPACES.test(text))) return undefined;

  const paths = new Set(await pathsIn(tree, /(^|\/)package\.json$/));
  const packages = [...new Set(selected.map(({ file }) => folderWith(['package.json'], file, paths) ?? folder))];
  const own = packages.map((one) => `./${relativeTo(folder, one)}`);
  const haveTests = await Promise.all(packages.map(async (one) => 'test' in (await packageScripts(tree, one))));
  if (packages.includes(folder) || haveTests.includes(false)) return { hooked: selected };
  if (/^pnpm -r (--[\w-]+ )*test$/.test(command)) {
    const add = [...own.map((one) => `--filter=${one}`), 'test'];
    return { hooked: selected, rewrite: { program: 'pnpm', drop: ['test'], add } };
  }
  if (!/^npm test --workspaces( --if-present)?$/.test(command)) return { hooked: selected };
  const add = own.map((one) => `--workspace=${one}`);
  return { hooked: selected, rewrite: { program: 'npm', drop: ['--workspaces'], add } };
}

function bunArguments({ folder, selected }: NarrowingRequest): Rewrite {
  const files = new Set(selected.map(({ file }) => `./${relativeTo(folder, file)}`));
  const names = selected.map(({ titles }) => titles.at(-1)?.split(' ').map(escapeRegExp).join('\\s+'));
  const pattern = names.includes(undefined) ? [] : [`--test-name-pattern=${names.join('|')}`];
  return {
    program: 'bun',
    verbs: ['test'],
    unless: 'run',
    drop: ['--coverage', '*/*', 'src', 'tests'],
    valued: ['--preload', '-r', '--config', '-c', '--env-file', '--cwd'],
    add: [...files, ...pattern],
  };
}
