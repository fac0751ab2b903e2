import { statOf } from '../../base/files.ts';
import { groupBy } from '../../base/group-by.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { quote } from '../../record/text.ts';
import { digest } from '../digest.ts';
import type { Supplies } from '../supplies.ts';
import { fileFinder } from '../trees.ts';
import type { Workspace } from '../workspace.ts';
import { provideSetup, type SetupRun } from './setup.ts';

/** Builds the stale output that tests need from the scratch's own tree, in dependency order. It is cached by its inputs. */
export async function rebuild(
  ws: Workspace,
  { stale, project }: Supplies,
  run: Omit<SetupRun, 'setup'>,
): Promise<{ outputs: RepoPath[]; notes: string[]; warnings: string[] }> {
  const isMissing = (path: RepoPath) => !statOf(run.slot.dir, path);
  const due = stale.flatMap(({ path, build }) => (build && isMissing(path) ? [{ ...build, path }] : []));
  const steps = groupBy(
    due.toSorted((a, b) => a.order - b.order),
    ({ folder, command }) => (folder ? `(cd ${quote(`./${folder}`)} && ${command})` : command),
  );
  const made = { outputs: [] as RepoPath[], notes: [] as string[], warnings: [] as string[] };
  let { key } = run;
  for (const [command, builds] of steps) {
    const inputs = (await project.tree.files())
      .map(({ path }) => path)
      .filter((path) => builds.some(({ isInput }) => isInput(path)));
    key = digest([key, command, inputs, await Promise.all(inputs.map(fileFinder(ws, project.tree.id)))]);
    const given = [...run.given, ...made.outputs];
    const { outputs, failure } = await provideSetup(ws, {
      ...run,
      key,
      given,
      setup: { run: command, inputs: [] },
      title: 'build',
    });
    made.outputs.push(...outputs);
    const names = nameSome(builds.map(({ path }) => displayPath(path)));
    // Nothing stale is there, so a build that fails and still writes its output misleads nobody.
    if (failure === undefined) made.notes.push(`Built again from each tree: ${names}. The command: ${command}`);
    else
      (builds.some(({ path }) => isMissing(path)) ? made.warnings : made.notes).push(
        `${names} had to be built again. ${failure}`,
      );
  }
  return made;
}
