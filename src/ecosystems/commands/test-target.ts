import type { FrozenTree } from '../../record/tree.ts';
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
  /** It installs nothing, and needs no network, container or linter. */
  isSelfContained: boolean;
  /** It sets variables or makes files for the runner. */
  prepares: boolean;
  entersFolders: boolean;
}

export async function testTarget(tree: FrozenTree): Promise<TestTarget | undefined> {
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
      isSelfContained: !lines.some((line) => NEEDS_MORE.test(line) && !/^(echo|printf) /.test(line)),
      prepares: steps.some(
        (step, at) => step.assignments.length > 0 || !(isRunner(lines[at]!) || saysNothing(lines[at]!)),
      ),
      entersFolders: lines.some((line) => /^cd |^make -C /.test(line)),
    };
  }
  return undefined;
}
