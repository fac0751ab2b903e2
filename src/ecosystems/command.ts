import { posix } from 'node:path';
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import { quote } from '../record/text.ts';
import { stepsOf } from './commands/steps.ts';
import type { Ecosystem } from './ecosystem.ts';
import { anyOf, ECOSYSTEMS } from './ecosystems.ts';

export { packageScripts } from './node/scripts.ts';

const LAUNCHER =
  /^(\w+=.*|-.*|npx|bunx|corepack|env|cross-env|exec|dlx|run|run-script|uv|poetry|pipenv|python[\d.]*|node|sh|bash)$/;
const SCRIPT_RUNNER = /^(npm|pnpm|yarn|bun|.*\/yarn[^/]*\.c?js)$/;
const RUNS_SCRIPTS = /^(run-[sp]|npm-run-all2?|concurrently)$/;
const NO_OPERATION = /^(true|false|:|echo|printf|exit|cd|sleep|export|set)$/;
const ANALYZERS = anyOf(({ analyzers }) => analyzers);
/** Programs, scripts and targets whose name says that they run no tests, in any language. */
const STATIC_NAME = /^\S*lint|^(semgrep|shellcheck|type-?check|format|fmt|build)\b/;
const STATIC_GOAL = /^(make|dotnet|deno) (\S*lint\S*|vet|build|clippy|fmt|format|compile|type-?check)( |$)/;

export function folderOf(check: Check): RepoPath {
  return posix.normalize(check.cwd?.replaceAll('\\', '/') || '.').replace(/\/$/, '');
}

export function isInFolderOf(check: Check, path: RepoPath): boolean {
  const folder = folderOf(check);
  return folder === '.' || path.startsWith(`${folder}/`);
}

/** The ecosystem whose runner a command names first. A Make target or a script of the project's own names none. */
export function ecosystemOf(command: string): Ecosystem | undefined {
  const named = ECOSYSTEMS.filter(({ runners }) => runners.test(command));
  return named.toSorted((a, b) => command.search(a.runners) - command.search(b.runners))[0];
}

/** The targeted form for these test files. A file's name is chosen by whoever made the change, so it stays one word. */
export function targetedCommand(check: Check, files: RepoPath[]): string {
  const words = files
    .map((file) => posix.relative(`/${folderOf(check)}`, `/${file}`).replace(/^-/, './-'))
    .map((file) => (/^[\w./-]+$/.test(file) ? file : quote(file)));
  return (check.targeted ?? check.run).replaceAll('{files}', () => words.join(' '));
}

/** The programs that a command starts, with their arguments, seen through launchers and, once each, package scripts. */
export function programsOf(command: string, scripts: Record<string, string>, read = new Set<string>()): string[][] {
  // Line by line, so that what the parser cannot read hides no later program.
  const steps = command.split('\n').flatMap((line) => stepsOf(line));
  return steps.flatMap((step) => {
    const words = step.words.map(({ value }) => value);
    const start = words.findIndex((word) => word === '--test' || !(LAUNCHER.test(word) || SCRIPT_RUNNER.test(word)));
    if (start < 0) return words.length > 0 ? [words] : [];
    if (/^(ba)?sh -\w*c$/.test(words.slice(0, start).slice(-2).join(' ')))
      return programsOf(words[start]!, scripts, read);
    const name = words[start] === 't' ? 'test' : words[start]!;
    // pnpm runs every script that `/pattern/` matches.
    const isPattern = /^\/.+\/$/.test(name) && words.includes('pnpm');
    if (RUNS_SCRIPTS.test(name) || isPattern) {
      const names = (isPattern ? [`${/^\/\^?([\w:-]*)/.exec(name)![1]}*`] : words.slice(start + 1)).flatMap((word) =>
        scriptsMatching(word, scripts),
      );
      if (names.length > 0) return names.flatMap((one) => programsOf(`npm run ${one}`, scripts, read));
    }
    // `bun test` is Bun's own runner, whatever the script of that name says.
    if (name === 'test' && words[start - 1] === 'bun') return [words.slice(start - 1)];
    if (!words.slice(0, start).some((word) => SCRIPT_RUNNER.test(word)) || !Object.hasOwn(scripts, name)) {
      return [words.slice(start)];
    }
    if (read.has(name)) return [];
    const { [name]: script = '', ...others } = scripts;
    return programsOf(script, others, read.add(name));
  });
}

function scriptsMatching(word: string, scripts: Record<string, string>): string[] {
  const [start = '', ...wild] = word.replace(/^p?npm:/, '').split('*');
  return Object.keys(scripts).filter((name) => (wild.length > 0 ? name.startsWith(start) : name === start));
}

/** The scripts of the repository that give a check its outcome, and `make` if it does. Steps that prepare are left out. */
export function testPrograms(check: Check, scripts: Record<string, string>): string[] {
  return programsOf(check.run, scripts)
    .filter((words) => !isStatic(words))
    .map(([program = '']) => program)
    .filter((program, at, all) => at === all.length - 1 || /test|check|verify|^make$/.test(program))
    .map((program) => (/[./]/.test(program) ? posix.join(folderOf(check), program) : program));
}

/**
 * What an exit status can speak for. A command is `static` only when all it starts are known analyzers, builds or
 * no-ops, and `hollow` when that is all there is behind a script called `test`.
 */
export function kindOf(check: Check, scripts: Record<string, string>): 'test' | 'static' | 'hollow' {
  if (check.kind) return check.kind;
  if (!programsOf(check.run, scripts).every(isStatic)) return 'test';
  return /^(npm|pnpm|yarn|bun) (run )?t(est)?( |$)/.test(check.run) ? 'hollow' : 'static';
}

export function isStatic([path = '', ...words]: string[]): boolean {
  const program = posix.basename(path);
  const goals = words.filter((word) => !word.startsWith('-'));
  if (NO_OPERATION.test(program)) return true;
  const line = [program, ...goals].join(' ');
  if (/test|spec/.test(program)) return false;
  // A tool with goals may be given several, and `test` among them.
  const isAnalyzer = (text: string) => [ANALYZERS, STATIC_NAME, STATIC_GOAL].some((pattern) => pattern.test(text));
  return isAnalyzer(program) || (isAnalyzer(line) && !goals.includes('test'));
}
