import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import { quote } from '../../record/text.ts';
import { shellWord, stepsOf } from './steps.ts';

/** A change to the arguments of a runner that takes no hook. */
export interface Rewrite {
  /** Its wrapper, whose name has a `w` more, is rewritten too. */
  program: string;
  /** Only where one of these words is among the arguments. */
  verbs?: string[];
  /** And not where this one is. */
  unless?: string;
  /** Arguments to take out, unless they are an option's value. `*` stands for any text. */
  drop?: string[];
  /** Options whose value follows as an argument of its own. */
  valued?: string[];
  add: string[];
  /** What goes after `--`. */
  tail?: string[];
}

/** The command with each call of the runner rewritten. Undefined if only a script that it starts calls the runner. */
export function rewriteCommand(command: string, rewrite: Rewrite): string | undefined {
  const { program, verbs, unless = '\n', drop = [], valued = [], add, tail = [] } = rewrite;
  const dropped = drop.map((glob) => new RegExp(`^${glob.split('*').map(escapeRegExp).join('.*')}$`));
  let rewritten: string | undefined;
  for (const { words, start, end } of stepsOf(command).toReversed()) {
    const values = words.map(({ value }) => value);
    if (![program, `${program}w`].includes(posix.basename(values[0] ?? ''))) continue;
    if (values.includes(unless) || (verbs && !verbs.some((verb) => values.includes(verb)))) continue;
    const dashes = values.includes('--') ? values.indexOf('--') : values.length;
    const isDropped = (value: string, at: number) =>
      at > 0 && !valued.includes(values[at - 1]!) && dropped.some((pattern) => pattern.test(value));
    const own = words.slice(0, dashes).filter(({ value }, at) => !isDropped(value, at));
    const rest = [...words.slice(dashes + 1).map(({ text }) => text), ...tail.map(shellWord)];
    const all = [...own.map(({ text }) => text), ...add.map(shellWord), ...(rest.length > 0 ? ['--', ...rest] : [])];
    rewritten ??= command;
    rewritten = `${rewritten.slice(0, start)}${all.join(' ')}${rewritten.slice(end)}`;
  }
  return rewritten;
}

/** The same change as shell code for a shim, which finds the runner behind any script. Its children are left alone. */
export function rewriteInShell({ verbs, unless = '\n', drop = [], valued = [], add, tail = [] }: Rewrite): string {
  const oneOf = (globs: string[]) => globs.map((glob) => glob.split('*').map(quote).join('*')).join('|') || "'\n'";
  const added = add.map(quote).join(' ');
  return `case "$COUNTERSIGN_RUNNER: $* " in 1:* | *${quote(` ${unless} `)}*) ;; ${oneOf(verbs?.map((verb) => `* ${verb} *`) ?? ['*'])})
  export COUNTERSIGN_RUNNER=1
  dashes= previous=
  for word; do
    shift
    case "$dashes$previous" in --dashes* | ${oneOf(valued)}) ;; *) case "$word" in ${oneOf(drop)}) continue ;; esac ;; esac
    [ -z "$dashes" ] && [ "$word" = -- ] && dashes=--dashes && set -- "$@" ${added}
    set -- "$@" "$word"
    previous=$word
  done
  [ -n "$dashes" ] || set -- "$@" ${added}${tail.length > 0 ? ' --' : ''}
  set -- "$@" ${tail.map(quote).join(' ')}
esac`;
}
