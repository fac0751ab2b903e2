import { parse } from 'unbash';
import { partsOf } from './parts.ts';
import { type Arg, argOf, isKnown, programName, withoutSystemFolder } from './words.ts';

/** The words of a rule that is one plain command, such as `git push`. */
export function ruleWords(rule: string): string[] | undefined {
  const { commands, errors } = parse(rule);
  const node = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || commands[0]!.background) return undefined;
  if (node?.type !== 'Command' || !node.name || node.redirects.length > 0) return undefined;
  const assignments = node.prefix.filter((one) => one.type === 'Assignment');
  const words = [...assignments, node.name, ...node.args].map(argOf);
  return words.every(isKnown) ? words : undefined;
}

/** Options that say where a program works, not what it does. */
function essentials([name, ...args]: Arg[]): Arg[] {
  const program = isKnown(name) ? withoutSystemFolder(name) : name!;
  let at = 0;
  while (program === 'git' && (args[at] === '--no-pager' || (args[at] === '-C' && isKnown(args[at + 1])))) {
    at += args[at] === '-C' ? 2 : 1;
  }
  return [program, ...args.slice(at)];
}

/** A permission is read narrowly: the words surely begin with the rule's. `timeout 60 npm test` permits `npm test`. */
export function permits(rule: string, words: Arg[]): boolean {
  const actual = essentials(words);
  return partsOf(rule).some(
    (part) => part.kind === 'run' && !part.covered && essentials(part.words).every((word, at) => word === actual[at]),
  );
}

const INSTALL = /^(?:i|in(?:s|st|sta|stal)?|add|isnt(?:a|al|all)?|it|install-test)$/;
const CLEAN_INSTALL = /^(?:ic|clean-install|i(?:ns|sn)tall-clean|cit|sit|(?:clean-install|install-ci)-test)$/;
/** The other commands of a program that install packages too. */
const ALSO_INSTALLS: Record<string, RegExp> = {
  npm: /^(?:ci|u|up|update|upgrade|udpate)$/,
  pnpm: /^(?:ci|up|update|upgrade)$/,
  yarn: /^(?:up|upgrade)$/,
  bun: /^(?:a|ci|update)$/,
  poetry: /^(?:add|sync|update)$/,
  pipenv: /^(?:sync|update)$/,
  bundle: /^(?:add|update)$/,
};
const isOption = (word: string) => /^[-+]./.test(word);
const canonicalProgram = (word: string) => programName(word).replace(/^(pip|python)[\d.]+$/, '$1');

function hasOption(args: string[], option: string): boolean {
  if (args.some((arg) => arg === option || arg.startsWith(`${option}=`))) return true;
  if (!/^-[A-Za-z]{1,4}$/.test(option)) return false;
  const letters = args.filter((arg) => /^-[A-Za-z]+$/.test(arg)).join('');
  return option.split('').every((letter) => letters.includes(letter));
}

/** The operands begin with `wanted`. The word after an option may be its value, so it may be passed over. */
function hasOperands(args: Arg[], wanted: string[], same: (arg: Arg, word: string) => boolean): boolean {
  let matched = new Set([0]);
  let afterOption = false;
  for (const arg of args) {
    if (matched.has(wanted.length)) break;
    if (isKnown(arg) && isOption(arg)) {
      afterOption = !arg.includes('=');
      continue;
    }
    const next = new Set(afterOption ? matched : []);
    for (const count of matched) {
      // One expansion can supply all the words that remain.
      if (same(arg, wanted[count]!)) next.add(isKnown(arg) ? count + 1 : wanted.length);
    }
    matched = next;
    afterOption = !isKnown(arg) && arg.starts.startsWith('-');
  }
  return matched.has(wanted.length);
}

/**
 * A restriction is read widely: the program from any folder, options in any place and order.
 * With `kin`, a rule on `install` takes in the program's other ways to install, such as `npm ci`.
 * `maybe` means that it depends on what the shell expands at run time.
 */
export function restricts(rule: string, [name, ...args]: Arg[], { kin = true } = {}): 'yes' | 'maybe' | 'no' {
  const [program, ...rest] = ruleWords(rule) ?? [];
  if (program === undefined || name === undefined) return 'no';
  if (!isKnown(name)) return 'maybe';
  if (canonicalProgram(name) !== canonicalProgram(program)) return 'no';
  const spelled = (word: string) => {
    if (!/^(?:npm|pnpm|yarn|bun)$/.test(programName(name))) return word;
    return INSTALL.test(word) ? 'install' : CLEAN_INSTALL.test(word) ? 'ci' : word;
  };
  const installs = Object.hasOwn(ALSO_INSTALLS, programName(name)) ? ALSO_INSTALLS[programName(name)] : undefined;
  const isKin = (arg: string, word: string) => kin && spelled(word) === 'install' && installs?.test(spelled(arg));
  const surely = (arg: Arg, word: string) =>
    isKnown(arg) && (spelled(arg) === spelled(word) || isKin(arg, word) === true);
  // By itself, each of these installs.
  const isBare =
    /^(?:yarn|bundle)$/.test(programName(name)) && args.every((arg) => isKnown(arg) && /^--(?!version|help)/.test(arg));
  if (kin && isBare && rest.join() === 'install') return 'yes';
  const possibly = (arg: Arg, word: string) => (isKnown(arg) ? surely(arg, word) : word.startsWith(arg.starts));
  const operands = rest.filter((word) => !isOption(word));
  const missing = rest.filter((word) => isOption(word) && !hasOption(args.filter(isKnown), word));
  if (missing.length === 0 && hasOperands(args, operands, surely)) return 'yes';
  const mayBeOption = (arg: Arg) => !isKnown(arg) && /^(?:-|$)/.test(arg.starts);
  return (missing.length === 0 || args.some(mayBeOption)) && hasOperands(args, operands, possibly) ? 'maybe' : 'no';
}
