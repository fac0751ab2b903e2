import type { RepoPath } from '../../record/path.ts';
import type { ScratchPaths } from './scratch-paths.ts';

/** A file and a line, as Python prints them or as the others do. */
export const LOCATION = /File "([^"]+)", line (\d+)|([^\s:'"()<>]{1,300}\.[a-zA-Z]\w{0,5}):(\d+)(?::\d+)?/;

/** The innermost file of the tree on a failure's stack. */
export function placeOfFailure(message: string, paths: ScratchPaths): RepoPath | undefined {
  // Before the stack, Go prints the test's own log, and TAP where the test is declared.
  const start = message.search(/goroutine \d+ \[|^\s*stack: /m);
  const stack = message.slice(Math.max(0, start)).replaceAll('file://', '');
  const files = [...stack.matchAll(new RegExp(LOCATION, 'g'))].flatMap(
    ([, quoted, , plain]) => paths.resolve((quoted ?? plain)!) ?? [],
  );
  return files.at(files.some((file) => file.endsWith('.py')) ? -1 : 0);
}
