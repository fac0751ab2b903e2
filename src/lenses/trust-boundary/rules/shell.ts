import type { Call } from '../code/dialect.ts';
import { literalOf, type Reader } from '../flow/reader.ts';
import { always, type Found } from './sink.ts';

const SHELL =
  /^(?:child_process\.exec(?:Sync)?|os\.(?:system|popen\d?)|(?:subprocess|commands)\.get(?:status)?output|asyncio\.create_subprocess_shell)$/;
/** What wrappers of a shell are called, whichever package they come from. */
const SHELL_NAME = /^(?:exec(?:Sync|Async|Promise|Command|Cmd|Shell)?|exec_command|sh|shell(?:Sync|Exec)?)$/;
const SHELL_RECEIVER = /(?:^|\.)(?:cp|shell|sh|ssh|child_?[pP]rocess|proc)$/;
const STARTS_PROGRAM = /(?:^|\.)(?:spawn|execFile|execa)\w*$|^subprocess\.|^os\.(?:exec|spawn)|create_subprocess_exec$/;
const SHELL_PROGRAM = /(?:^|[/\\])(?:sh|bash|zsh|dash|cmd|powershell|pwsh)(?:\.exe)?$/;

export function shellSink(reader: Reader, call: Call, name: string): Found | undefined {
  const { names, program } = reader;
  const { method, receiver, args } = call;
  const command = args[0] ?? call.keywords.get('args') ?? call.keywords.get('cmd');
  if (SHELL.test(name)) return ['shell', [command], always];
  if (STARTS_PROGRAM.test(name)) {
    const list = args
      .map((argument) => program.shape(names.definition(argument)))
      .find((shape) => shape.kind === 'list');
    const option = names.option(call, 'shell');
    if (option && !/^(?:false|null|0)$/.test(literalOf(reader, option) ?? '')) {
      const extra =
        program.dialect.id === 'javascript' && args[1] && !names.property(args[1], 'shell') ? args[1] : undefined;
      return ['shell', [command, extra], always];
    }
    const words = [command, ...(list?.items ?? [])];
    const flag = words.findIndex((word) => /^(?:-l?c|\/c|-Command)$/i.test(literalOf(reader, word) ?? ''));
    const shell = words.slice(0, Math.max(flag, 0)).some((word) => SHELL_PROGRAM.test(literalOf(reader, word) ?? ''));
    return shell ? ['shell', [words[flag + 1]], always] : undefined;
  }
  if (!SHELL_NAME.test(method) || !command || (args[1] && program.shape(args[1]).kind === 'list')) return undefined;
  // `exec` is also how patterns match, queries run and Python evaluates.
  const imported = receiver && names.isImported(receiver) && /sh|exec|process|command/.test(names.qualified(receiver));
  const wrapper = receiver
    ? imported || SHELL_RECEIVER.test(receiver.text)
    : program.dialect.id === 'javascript' && !name.includes('RegExp');
  return wrapper ? ['shell', [command], always] : undefined;
}
