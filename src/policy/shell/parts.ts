import { posix } from 'node:path';
import { type Command, forEachChild, parse, type Redirect, type SyntaxNode } from 'unbash';
import type { RepoPath } from '../../record/path.ts';
import { builtinEvaluates, evaluatesVariable, isAmbiguous, quotesSubstitution } from './evaluation.ts';
import { type Arg, argOf, isKnown, UNKNOWN } from './words.ts';
import { unwrap } from './wrappers.ts';

/** One thing that a command line does. Setting a variable that programs obey counts as running `export NAME`. */
export type Part = { text: string } & (
  | { kind: 'run'; words: Arg[]; /** Another part's permission covers it. It can still be denied. */ covered: boolean }
  | {
      kind: 'read' | 'write';
      /** Null outside the repository, or when known only at run time. */ path: RepoPath | null;
    }
  /** Bash evaluates a variable's value as an expression, which can run commands. */
  | { kind: 'evaluate' }
  | { kind: 'unparsed'; reason: string }
);

interface Context {
  source: string;
  /** The folder that `cd` has led to, relative to the root. A subshell gets a copy. */
  shell: { folder: RepoPath | null };
  covered: boolean;
  depth: number;
  parts: Part[];
}

const DEEPEST = 12;
/** Wrappers that may each run several commands multiply when nested. */
const MOST_PARTS = 500;
/** Lower-case names are the script's own. Of the others, these do not change which code runs. */
const HARMLESS_VARIABLE =
  /^(?!npm_|.*_proxy$)[a-z_][a-z\d_]*$|^(?:CI|DEBUG|LANG|LC_[A-Z]+|NODE_ENV|(?:NO|FORCE)_COLOR|TERM|TZ|COLUMNS|RUST_(?:BACKTRACE|LOG)|PYTHON(?:UNBUFFERED|DONTWRITEBYTECODE|HASHSEED))$/;
const HARMLESS_DEVICE = /^\/dev\/(?:null|std(?:in|out|err)|fd\/[012])$/;

const subshell = (context: Context): Context => ({ ...context, shell: { ...context.shell } });
const textOf = (node: SyntaxNode, context: Context) => context.source.slice(node.pos, node.end);
const spell = (words: Arg[]) => words.map((word) => (isKnown(word) ? word : `${word.starts}…`)).join(' ');

function resolve(target: Arg | undefined, { shell }: Context): RepoPath | null {
  if (!isKnown(target) || shell.folder === null || /^(?:[/~]|[A-Za-z]:)/.test(target)) return null;
  const path = posix.join(shell.folder, target);
  return /^\.\.(?:\/|$)/.test(path) ? null : path;
}

function setVariable(name: string, text: string, context: Context): void {
  if (HARMLESS_VARIABLE.test(name)) return;
  context.parts.push({ kind: 'run', text, words: ['export', name], covered: context.covered });
}

function addRedirect(node: Redirect, context: Context): void {
  const text = textOf(node, context);
  const target = node.target && argOf(node.target);
  if (node.descriptor?.type === 'FileDescriptorVariable') setVariable(node.descriptor.name, text, context);
  if (node.target?.parts?.length === 1 && node.target.parts[0]!.type === 'ProcessSubstitution') return;
  if (isKnown(target) && (HARMLESS_DEVICE.test(target) || (node.operator.endsWith('&') && /^\d*-?$/.test(target))))
    return;
  const path = resolve(target, context);
  context.parts.push({ kind: node.operator === '<' ? 'read' : 'write', text, path });
}

/** The here-document or here-string that is a command's only input. */
function inputOf(node: Command): Arg {
  const [input, ...others] = node.redirects.filter(
    (one) => one.operator.startsWith('<') || (one.descriptor?.type === 'FileDescriptor' && one.descriptor.value === 0),
  );
  if (!input || others.length > 0 || input.descriptor) return UNKNOWN;
  if (input.type === 'HereString' && input.target) return argOf(input.target);
  if (input.type !== 'HereDoc') return UNKNOWN;
  const text = input.operator === '<<-' ? input.body.text.replace(/^\t+/gm, '') : input.body.text;
  return input.delimiter?.quoted || !/[$`\\]/.test(text) ? text : UNKNOWN;
}

function addRun(words: Arg[], text: string, input: Arg, context: Context): void {
  if (context.parts.length > MOST_PARTS) return;
  if (context.depth > DEEPEST) {
    context.parts.push({ kind: 'unparsed', text, reason: 'it is nested too deeply' });
    return;
  }
  const wrapper = unwrap(words);
  context.parts.push({ kind: 'run', text, words, covered: context.covered || wrapper?.kind === 'transparent' });
  if (builtinEvaluates(words)) context.parts.push({ kind: 'evaluate', text });
  if (words[0] === 'read') {
    for (const name of words.filter(isKnown))
      if (/^\w+$/.test(name) && !/^\d/.test(name)) setVariable(name, text, context);
  }
  if (words[0] === 'cd' || words[0] === 'pushd' || words[0] === 'popd') {
    const plain = words.length === 2 && isKnown(words[1]) && !/^[-+]/.test(words[1]);
    context.shell.folder = plain ? resolve(words[1], context) : null;
  }
  for (const inner of wrapper?.inner ?? []) {
    const within = {
      ...(words[0] === 'eval' || words[0] === 'builtin' || words[0] === 'command' ? context : subshell(context)),
      covered: context.covered || wrapper?.kind === 'launcher',
      depth: context.depth + 1,
    };
    if (inner === 'stdin' || 'script' in inner) {
      const script = inner === 'stdin' ? input : inner.script;
      if (isKnown(script)) addScript(script, within);
      else addRun([UNKNOWN], text, UNKNOWN, within);
    } else {
      if (inner.elsewhere) within.shell.folder = null;
      for (const name of inner.variables ?? []) setVariable(name, `${name}=…`, within);
      addRun(inner.words, isKnown(inner.words[0]) ? spell(inner.words) : text, input, within);
    }
  }
}

function addCommand(node: Command, context: Context): void {
  // Substitutions and redirections come first, in the folder that a `cd` has yet to leave.
  forEachChild(node, (child) => visit(child, context));
  const onlyExports = node.name?.text === 'export' && node.args.every((arg) => arg.type === 'Assignment');
  if (!node.name || (onlyExports && node.args.length > 0)) return;
  const words = [node.name, ...node.args];
  addRun(words.map(argOf), words.map((word) => word.text).join(' '), inputOf(node), context);
}

function visit(node: SyntaxNode, outer: Context): void {
  let context = outer;
  if (evaluatesVariable(node)) context.parts.push({ kind: 'evaluate', text: textOf(node, context) });
  if (isAmbiguous(node)) {
    context.parts.push({ kind: 'unparsed', text: textOf(node, context), reason: 'bash may expand it a second time' });
  }
  if (node.type === 'Command') return addCommand(node, context);
  if (node.type === 'Redirect') addRedirect(node, context);
  if (node.type === 'Assignment') setVariable(node.name, node.text, context);
  if (node.type === 'For' || node.type === 'Select' || node.type === 'Coproc') {
    if (node.name) setVariable(node.name.value, node.name.text, context);
  }
  if (node.type === 'ParameterExpansion' && node.operation?.operator.endsWith('=')) {
    setVariable(node.parameter, node.text, context);
  }
  if (node.type === 'Script') {
    context = { ...context, source: node.source ?? context.source };
    const reason = node.errors?.[0]?.message;
    if (reason) context.parts.push({ kind: 'unparsed', text: textOf(node, context), reason });
  }
  if (/^(?:Subshell|CommandExpansion|ProcessSubstitution|Function)$/.test(node.type)) context = subshell(context);
  const forks =
    (node.type === 'Pipeline' && node.commands.length > 1) || (node.type === 'Statement' && node.background);
  forEachChild(node, (child) => visit(child, forks ? subshell(context) : context));
}

function addScript(source: string, context: Context): void {
  try {
    visit(parse(source), { ...context, source });
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    context.parts.push({ kind: 'unparsed', text: source, reason: 'it is nested too deeply' });
  }
}

/** Everything that bash may do for a command line that starts at the repository root, whichever branches it takes. */
export function partsOf(command: string): Part[] {
  if (command.includes('\0')) return [{ kind: 'unparsed', text: command, reason: 'it holds a NUL character' }];
  const parts: Part[] = [];
  addScript(command, { source: command, shell: { folder: '.' }, covered: false, depth: 0, parts });
  if (parts.length > MOST_PARTS) parts.push({ kind: 'unparsed', text: command, reason: 'it has too many parts' });
  const armed = quotesSubstitution(command);
  return parts.map((part) =>
    armed && part.kind === 'evaluate' ? { kind: 'run', text: part.text, words: [UNKNOWN], covered: false } : part,
  );
}
