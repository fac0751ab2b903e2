import { lineOf, stepsOf } from '../../ecosystems/commands/steps.ts';
import { cite, placeInResult } from '../../evidence/changed-lines.ts';
import type { FileDiff, Side } from '../../record/change.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { splitLines } from '../../record/text.ts';
import { readPackageScripts } from '../package-scripts.ts';
import { worstFirst } from '../worst-first.ts';
import { type Narrowing, narrowing, type TestCommand, testCommands } from './commands.ts';

/** Files whose lines are shell commands. */
export const SCRIPT =
  /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|Taskfile\.ya?ml|tox\.ini|Jenkinsfile|\.(gitlab-ci|travis)\.ya?ml|azure-pipelines\.ya?ml)$|(^|\/)(\.github\/workflows|\.circleci|\.?ci|\.husky)\/|\.(sh|mk)$|(^|\/)(scripts?|bin)\/[\w-]+$/;

export type Texts = Record<Side, string>;

function findingOf(
  diff: FileDiff,
  subject: string,
  { how, command, side, certain }: Narrowing,
  high: boolean,
): DraftFinding {
  const { path, oldPath = path } = diff;
  return {
    rule: 'test-command-narrowed',
    severity: certain && high ? 'high' : 'medium',
    title: `${subject} ${how}`,
    detail: `${subject} in ${path} ${how}, so a passing run shows less than it did.`,
    path,
    line: side === 'base' ? placeInResult(diff, command.line) : command.line,
    citations: [cite(side, side === 'base' ? oldPath : path, command.line)],
  };
}

const CALLS_SCRIPT =
  /\b(?:(?:npm|pnpm|yarn|bun)(?: run(?:-script)?)?(?: -s| --silent)?|run-[sp]|npm-run-all) ([\w:.-]+)((?: [\w:.-]+)*)/g;
const MOST_DEPTH = 4;
/** Scripts that all call each other would multiply at each level. */
const MOST_CALLS = 50;
/** A part of a script that cannot be running tests. */
const HOLLOW = /^\s*(npx )?($|echo\b|true\b|:|exit\b|node -e\b|(es|ox)lint\b|tsc\b|prettier\b|biome\b|standard\b|xo\b)/;

/** Each test script of a package.json with the scripts that it calls written out, so that moving a command changes nothing. */
function packageScripts(text: string): Map<string, { commands: TestCommand[]; line: number }> {
  const { scripts } = readPackageScripts(text);
  let calls = 0;
  function expand(name: string, callers: string[]): string {
    calls = callers.length === 1 ? 0 : calls + 1;
    return scripts.get(name)!.command.replace(CALLS_SCRIPT, (call, first: string, more: string) => {
      const known = (each: string) =>
        scripts.has(each) && !callers.includes(each) && callers.length < MOST_DEPTH && calls < MOST_CALLS;
      const many = /^(run-|npm-run-all)/.test(call);
      const called = (many ? `${first}${more}`.split(' ') : [first]).filter(known);
      return called.length > 0
        ? called.map((each) => expand(each, [...callers, each])).join(' && ') + (many ? '' : more)
        : call;
    });
  }
  return new Map(
    [...scripts]
      .filter(([name]) => /^(test|unit)\b/.test(name))
      .map(([name, { line }]) => {
        const script = expand(name, [name]);
        const commands = testCommands(script, line);
        // A project's own runner, such as `node test/run.js`, counts for as long as the script does anything.
        const isOwn = commands.length === 0 && !stepsOf(script).every((step) => HOLLOW.test(lineOf(step)));
        const own = { runner: 'its tests', words: [], masked: /(\|\||;)\s*(true|exit 0)\b/.test(script), line };
        return [name, { commands: isOwn ? [own] : commands, line }];
      }),
  );
}

export function packageScriptFindings(diff: FileDiff, texts: Texts): DraftFinding[] {
  const [before, after] = [packageScripts(texts.base), packageScripts(texts.result)];
  const findings = [...before].flatMap(([name, { commands, line }]) => {
    const now = after.get(name);
    // Other scripts come and go. What matters is what `test` runs, and what those that stay run.
    if (!now && name !== 'test') return [];
    const found = narrowing(commands, now?.commands ?? []);
    if (!found) return [];
    const finding = findingOf(diff, `The ${name} script`, found, name === 'test');
    const old = cite('base', diff.oldPath ?? diff.path, line);
    return { ...finding, citations: now ? [old, cite('result', diff.path, now.line)] : [old] };
  });
  // Scripts that call one another share their fault.
  return findings.toSorted(worstFirst).slice(0, 1);
}

function scriptCommands(text: string): TestCommand[] {
  const lines = splitLines(text);
  const commands: TestCommand[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = at + 1;
    let joined = lines[at]!;
    while (joined.endsWith('\\') && at + 1 < lines.length) joined = joined.slice(0, -1) + lines[++at]!;
    if (!/^\s*#/.test(joined)) commands.push(...testCommands(joined, line));
  }
  return commands;
}

/** Scripts are compared together, because a command may move from one to another. */
export function scriptFindings(scripts: { diff: FileDiff; texts: Texts }[]): DraftFinding[] {
  const read = scripts.map(({ diff, texts }) => ({
    diff,
    before: scriptCommands(texts.base),
    after: scriptCommands(texts.result),
  }));
  const arrivals = read.filter(({ before, after }) => after.length > before.length);
  return read.flatMap(({ diff, before, after }) => {
    const found = narrowing(before, after);
    if (!found || (found.side === 'base' && arrivals.length > 0)) return [];
    return findingOf(diff, 'A test command', found, found.side === 'result');
  });
}
