import { type Arg, isKnown, programName, UNKNOWN, withoutSystemFolder } from './words.ts';

/** What a wrapper runs: a command, shell source, or shell source from its standard input. */
export type Inner = { words: Arg[]; variables?: string[]; elsewhere?: boolean } | { script: Arg } | 'stdin';

/**
 * `transparent`: it adds no power, so only the inner command needs a permission, as with `timeout`.
 * `powerful`: both need one, as with `sudo`.
 * `launcher`: a permission for the whole line covers the inner command, as with `uv run pytest`.
 */
export type WrapperKind = 'transparent' | 'powerful' | 'launcher';

interface Syntax {
  /** Options that stand alone, or carry their value in the same word. */
  flags?: RegExp;
  /** Options whose value is the next word. */
  valued?: RegExp;
  /** Words between the options and the command. */
  operands?: number;
}

/** The words after a wrapper's own. An option that we do not know could take any of them, so nothing is known then. */
function afterOptions(args: Arg[], { flags, valued, operands = 0 }: Syntax): Arg[] {
  let at = 0;
  for (let arg; isKnown((arg = args[at])) && arg.startsWith('-');) {
    at += 1;
    if (arg === '--') break;
    if (valued?.test(arg)) at += 1;
    else if (!flags?.test(arg)) return [UNKNOWN];
  }
  at += operands;
  return args.slice(0, at).every(isKnown) ? args.slice(at) : [UNKNOWN];
}

const command = (words: Arg[]): Inner[] => (words.length > 0 ? [{ words }] : []);
const prefix = (syntax: Syntax) => (args: Arg[]) => command(afterOptions(args, syntax));
const joined = (args: Arg[]): Inner[] => [{ script: args.every(isKnown) ? args.join(' ') : UNKNOWN }];

const withVariables = (syntax: Syntax) => (args: Arg[]) => {
  const words = afterOptions(args, syntax);
  const options = args.slice(0, args.length - words.length);
  const variables: string[] = [];
  for (const word of words) {
    const name = /^([^=]+)=/.exec(isKnown(word) ? word : word.starts)?.[1];
    if (name === undefined) break;
    variables.push(name);
  }
  const elsewhere = options.some((option) => isKnown(option) && /^(?:-[CD]|--chdir)/.test(option));
  return words.length > variables.length ? [{ words: words.slice(variables.length), variables, elsewhere }] : [];
};

function shell(args: Arg[]): Inner[] {
  const syntax = { flags: /^-[cefluvxs]+$|^--(?:no(?:rc|profile)|login|posix)$/, valued: /^-[cefluvx]*o$/ };
  if (args.length === 1 && isKnown(args[0]) && /^--(?:version|help)$/.test(args[0])) return [];
  if (args[0] === '-n' && args.length === 2 && isKnown(args[1])) return [];
  const rest = afterOptions(args, syntax);
  const options = args.slice(0, args.length - rest.length).filter(isKnown);
  const has = (letter: string) => options.some((option) => /^-\w+$/.test(option) && option.includes(letter));
  const first = rest[0];
  if (first !== undefined && (!isKnown(first) || first.startsWith('+'))) return [{ script: UNKNOWN }];
  if (has('c')) return first === undefined ? [] : [{ script: first }];
  return first === undefined || has('s') || first === '/dev/stdin' ? ['stdin'] : [];
}

/** A word that holds a placeholder is filled in at run time. */
function filled(words: Arg[], placeholder: string): Arg[] {
  return words.map((word) => {
    const text = isKnown(word) ? word : word.starts;
    return text.includes(placeholder) ? { starts: text.slice(0, text.indexOf(placeholder)) } : word;
  });
}

function xargs(args: Arg[]): Inner[] {
  const words = afterOptions(args, {
    flags: /^-[0rtx]+$|^-[nPLsdI].|^--(?:null|no-run-if-empty|verbose|(?:max-\w+|delimiter)=.*)$/s,
    valued: /^-[nPLsdIa]$/,
  });
  if (words.length === 0) return command(['echo', UNKNOWN]);
  const options = args.slice(0, args.length - words.length).filter(isKnown);
  const at = options.findLastIndex((option) => option.startsWith('-I'));
  const placeholder = options[at]?.slice(2) || options[at + 1];
  return command([...(at >= 0 && placeholder ? filled(words, placeholder) : words), UNKNOWN]);
}

function find(args: Arg[]): Inner[] {
  return args.flatMap((arg, at): Inner[] => {
    if (!isKnown(arg) || !/^-(?:exec|ok)(?:dir)?$/.test(arg)) return [];
    const end = args.findIndex(
      (one, index) => index > at && (one === ';' || (one === '+' && args[index - 1] === '{}')),
    );
    return [{ words: filled(args.slice(at + 1, end < 0 ? undefined : end), '{}'), elsewhere: arg.endsWith('dir') }];
  });
}

function trap(args: Arg[]): Inner[] {
  const [action] = args[0] === '--' ? args.slice(1) : args;
  return action === undefined || (isKnown(action) && /^-\w?$/.test(action)) ? [] : [{ script: action }];
}

/** Launchers have too many options to list, so each word that follows only options may be the command. */
function launch(args: Arg[]): Inner[] {
  const inner: Inner[] = [];
  for (const [at, arg] of args.entries()) {
    const previous = args[at - 1];
    if (isKnown(arg) && arg.startsWith('-')) continue;
    if (previous === '-c' || previous === '--call') return [...inner, { script: arg }];
    inner.push({ words: [isKnown(arg) ? arg.replace(/(?<=.)@[^/]*$/, '') : arg, ...args.slice(at + 1)] });
    if (!isKnown(previous) || !/^-[^=]+$/.test(previous) || /^(?:--|-y|--yes)$/.test(previous)) break;
  }
  return inner;
}

const launchAfter = (verb: RegExp) => (args: Arg[]) =>
  isKnown(args[0]) && verb.test(args[0]) ? launch(args.slice(1)) : [];
const pythonModule = (args: Arg[]) => (args[0] === '-m' ? command(args.slice(1)) : []);
const gitAlias = (args: Arg[]) =>
  args.some((arg) => isKnown(arg) && /^alias\.\S+=/i.test(arg)) ? command([UNKNOWN]) : [];
const sourced = ([file]: Arg[]): Inner[] =>
  file === '/dev/stdin' ? ['stdin'] : isKnown(file) ? [] : [{ script: UNKNOWN }];

const WRAPPERS: [program: RegExp, WrapperKind, (args: Arg[]) => Inner[]][] = [
  [/^(?:sh|bash|dash)$/, 'transparent', shell],
  [/^eval$/, 'transparent', (args) => joined(args[0] === '--' ? args.slice(1) : args)],
  [/^trap$/, 'transparent', trap],
  [
    /^env$/,
    'transparent',
    withVariables({ flags: /^-i?$|^-[uC].|^--(?:ignore-environment|unset=|chdir=)/, valued: /^-[uC]$/ }),
  ],
  [/^command$/, 'transparent', (args) => (args[0] === '-v' || args[0] === '-V' ? [] : prefix({ flags: /^-p$/ })(args))],
  [/^(?:builtin|nohup)$/, 'transparent', prefix({})],
  [/^exec$/, 'transparent', prefix({ flags: /^-[cl]+$/ })],
  [/^time$/, 'transparent', prefix({ flags: /^-[pvl]$/, valued: /^-f$/ })],
  [/^nice$/, 'transparent', prefix({ flags: /^-n?-?\d+$|^--adjustment=/, valued: /^-n$/ })],
  [/^setsid$/, 'transparent', prefix({ flags: /^-[fw]+$|^--(?:fork|wait)$/ })],
  [/^stdbuf$/, 'transparent', prefix({ flags: /^-[ioe].|^--\w+=/, valued: /^-[ioe]$/ })],
  [
    /^g?timeout$/,
    'transparent',
    prefix({
      flags: /^-v$|^-[sk].|^--(?:foreground|preserve-status|verbose|[\w-]+=)/,
      valued: /^-[sk]$|^--(?:signal|kill-after)$/,
      operands: 1,
    }),
  ],
  [/^xargs$/, 'transparent', xargs],
  [/^(?:zsh|ksh|ash)$/, 'powerful', shell],
  [/^(?:source|\.)$/, 'powerful', sourced],
  [/^(?:sudo|doas)$/, 'powerful', withVariables({ flags: /^-[EHnSk]+$|^--[\w-]+=/, valued: /^-[ugD]$/ })],
  [/^find$/, 'powerful', find],
  [/^watch$/, 'powerful', (args) => joined(afterOptions(args, { flags: /^-[dteg]+$|^-n./, valued: /^-n$/ }))],
  [/^git$/, 'powerful', gitAlias],
  [/^(?:npx|bunx|uvx|busybox|corepack|ionice|strace|xvfb-run)$/, 'launcher', launch],
  [/^(?:npm|pnpm|yarn|bun|bundle)$/, 'launcher', launchAfter(/^(?:exec|x|dlx)$/)],
  [/^(?:uv|poetry|pipenv|pipx|pdm|hatch|conda)$/, 'launcher', launchAfter(/^run$/)],
  [/^(?:python[\d.]*|py)$/, 'launcher', pythonModule],
];

/** What a command runs in its turn, if it is a wrapper that runs anything. */
export function unwrap([name, ...args]: Arg[]): { kind: WrapperKind; inner: Inner[] } | undefined {
  if (!isKnown(name)) return undefined;
  const program = programName(name);
  const wrapper = WRAPPERS.find(([shape]) => shape.test(program));
  const inner = wrapper?.[2](args) ?? [];
  if (!wrapper || inner.length === 0) return undefined;
  const impostor = wrapper[1] === 'transparent' && withoutSystemFolder(name) !== program;
  return { kind: impostor ? 'powerful' : wrapper[1], inner };
}
