import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { FrozenTree } from '../../record/tree.ts';
import { findProgram } from '../../sandbox/shell.ts';
import { isStatic, programsOf } from '../command.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems.ts';
import { Makefile } from './makefile.ts';
import { lineOf, type Step, stepsOf } from './steps.ts';

const NEEDS_MORE =
  /\b(install|sync|download|get|tidy|npm (i|ci)|submodule|docker(-compose)?|podman|curl|wget|sudo|tox|nox|hatch|(m |virtual)v?env|gotestsum|nextest)( |$)|lint|\b(flake8|ruff|mypy|black|isort|staticcheck|clippy|shellcheck|prettier)\b/;
const saysNothing = (line: string) =>
  /^(make|\S+ (tool|clean))( |$)/.test(line) || (isStatic(line.split(' ')) && !/^(cd|export) /.test(line));

/** The Makefile's target that runs the tests. */
export interface TestTarget {
  name: string;
  steps: Step[];
  /** The ecosystems whose runners it starts. */
  runs: Ecosystem[];
  /** It installs nothing, needs no network, container or linter, and its programs are there. */
  isSelfContained: boolean;
  /** It sets variables or makes files for the runner. */
  prepares: boolean;
  entersFolders: boolean;
}

export async function testTarget(tree: FrozenTree, root: string | undefined): Promise<TestTarget | undefined> {
  const makefile = await Makefile.in(tree, '.');
  for (const name of ['test', 'tests', 'check'].filter((one) => makefile.has(one))) {
    const commands = makefile.plan([name]).flatMap((target) => target.commands);
    // With no recipe in sight, an included file or a pattern rule holds it.
    if (commands.length > 0 && commands.flatMap((command) => programsOf(command, {})).every(isStatic)) continue;
    const steps = commands.flatMap((command) => stepsOf(command));
    const lines = steps.map(lineOf);
    const runs = ECOSYSTEMS.filter(({ runners }) => lines.some((line) => runners.test(line) && !saysNothing(line)));
    const isRunner = (line: string) => runs.some(({ runners }) => runners.test(line));
    return {
      name,
      steps,
      runs,
      isSelfContained:
        !lines.some((line) => NEEDS_MORE.test(line) && !/^(echo|printf) /.test(line)) &&
        steps.every((step) => !root || canStart(step, root)),
      prepares: steps.some(
        (step, at) => step.assignments.length > 0 || !(isRunner(lines[at]!) || saysNothing(lines[at]!)),
      ),
      entersFolders: lines.some((line) => /^cd |^make -C /.test(line)),
    };
  }
  return undefined;
}

function canStart({ words }: Step, root: string): boolean {
  const program = words[0]?.value ?? ':';
  if (!/^[\w-]+[\d.]*$/.test(program) || /^(cd|export|set|unset|exit|source|exec|trap|command)$/.test(program))
    return true;
  const folders = ECOSYSTEMS.flatMap(({ environment }) => environment.packageFolders ?? []);
  const isInstalled = folders.some((folder) =>
    ['bin', '.bin'].some((bin) => existsSync(join(root, folder, bin, program))),
  );
  return isInstalled || findProgram(program) !== undefined;
}
