import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWindows } from '../base/platform.ts';
import { quote } from '../record/text.ts';
import type { CommandRequest } from './command.ts';
import { environmentOf, proxyVariables } from './environment.ts';
import { handOver, handOverStreams, type Launch } from './launch.ts';
import { findBash } from './shell.ts';

/** `outer` still mounts the overlays, or the command would miss its dependencies. `folder` is this command's alone. */
export function unconfined(request: CommandRequest, cwd: string, outer: string[], folder: string): Launch {
  const bash = findBash();
  const env = environmentOf(request, proxyVariables());
  const afterwards = request.ifAbandoned ? { bash, command: request.ifAbandoned, cwd, env } : undefined;
  const gitBash = isWindows()
    ? { ps: join(dirname(bash), '..', 'usr', 'bin', 'ps.exe'), pidFile: join(folder, 'shell-pid') }
    : undefined;
  if (gitBash) rmSync(gitBash.pidFile, { force: true });
  const first = gitBash ? [`echo $$ > ${quote(gitBash.pidFile)}`] : [];
  const common = { cwd, env, afterwards, gitBash };
  if (!request.talk)
    return { ...common, argv: [...outer, bash, '--norc', '-s'], script: [...first, ...handOver(request)] };
  const file = join(folder, 'script');
  writeFileSync(file, `${[...first, ...handOverStreams(request.command)].join('\n')}\n`);
  return { ...common, argv: [...outer, bash, '--norc', file], script: [], isScriptInFile: true };
}
