import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { judgeCommand } from '../../../src/policy/command.ts';
import { policy } from '../../fixtures/policy.ts';
import { temporaryFolder } from '../../fixtures/repository.ts';

const RUNS = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 300) };

/** The tests draw on the same lines, and each is run once. */
const outcomes = new Map();

/**
 * Real bash in an empty folder, where `ok` and `bad` only record that they ran. No generated line holds a slash or
 * two dots, and PATH has only wrappers, so nothing can reach further.
 */
function markerShell() {
  const folder = temporaryFolder();
  const [bin, work, log] = ['bin', 'work', 'log'].map((name) => join(folder, name));
  mkdirSync(bin);
  for (const name of ['bash', 'sh', 'env', 'nice', 'xargs', 'find', 'nohup']) {
    symlinkSync(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim(), join(bin, name));
  }
  for (const name of ['ok', 'bad']) {
    writeFileSync(join(bin, name), `#!/bin/sh\nprintf '%s\\0' "${name} $*" >> '${log}'\n`, { mode: 0o755 });
  }
  return (command) => {
    if (outcomes.has(command)) return outcomes.get(command);
    rmSync(work, { recursive: true, force: true });
    mkdirSync(work);
    writeFileSync(log, '');
    // Descriptor 3 stays open in background jobs, so the call returns only when they have ended too.
    const stdio = ['ignore', 'pipe', 'pipe', 'pipe'];
    spawnSync(join(bin, 'bash'), ['--norc', '-c', command], {
      cwd: work,
      env: { PATH: bin, HOME: work },
      stdio,
      timeout: 20_000,
    });
    outcomes.set(command, { ran: readFileSync(log, 'utf8').split('\0').filter(Boolean), files: readdirSync(work) });
    return outcomes.get(command);
  };
}

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each runs its command or commands, in a way that the judge is meant to see through. */
const FORMS = [
  (a, b) => `${a}; ${b}`,
  (a, b) => `${a}\n${b}`,
  (a, b) => `${a} && ${b}`,
  (a, b) => `{ ${a}; } | { ${b}; }`,
  (a, b) => `{ ${a}; } & ${b}`,
  (a, b) => `if ${a}; then ${b}; fi`,
  (a) => `( ${a} ) 2>&1`,
  (a) => `time { ${a}; }`,
  (a) => `for v in 1; do ${a}; done`,
  (a) => `case a in (a) ${a};; esac`,
  (a) => `ok $( ${a} )`,
  (a) => `ok "a$( ${a} )b"`,
  (a) => `v=$( ${a} )`,
  (a) => `v=(a $( ${a} ))`,
  (a) => `ok \${u:-$( ${a} )}`,
  (a) => `ok {a,$( ${a} )}`,
  (a) => `ok <( ${a} )`,
  (a) => `ok <<< "$( ${a} )"`,
  (a) => `[[ -z $( ${a} ) ]]`,
  (a) => `ok \`${a.replace(/[\\`$]/g, '\\$&')}\``,
  (a) => `eval ${quoted(`ok <<E${a.length}\n$( ${a} )\nE${a.length}`)}`,
  (a) => `eval ${quoted(a)}`,
  (a) => `bash -c ${quoted(a)}`,
  (a) => `bash <<< ${quoted(a)}`,
  (a) => `( trap ${quoted(a)} EXIT )`,
  (a) => `echo a | xargs -n 1 bash -c ${quoted(a)}`,
];
const WRAPPERS = [
  '',
  '',
  'env ',
  'env -u A v=1 ',
  'v=1 ',
  'nice -n 1 ',
  'command ',
  'nohup ',
  'echo a | xargs ',
  'sh -c "ok" && ',
];

function lines(leaves) {
  const leaf = fc.tuple(fc.constantFrom(...WRAPPERS), leaves).map((words) => words.join(''));
  const nested = (depth) =>
    depth === 0
      ? leaf
      : fc.oneof(
          leaf,
          ...[1, 2].map(() =>
            fc.tuple(fc.constantFrom(...FORMS), nested(depth - 1), nested(depth - 1)).map(([form, a, b]) => form(a, b)),
          ),
        );
  return nested(2);
}

const harmless = fc.constantFrom(
  'ok',
  'ok bad push',
  '"o"k \'$(bad push)\'',
  'ok "; bad push"',
  'ok \\; bad push',
  "ok '> m'",
);
const forbidden = fc.constantFrom(
  'bad push',
  'b\\ad "push" a',
  "$'\\x62ad' -C a push",
  'ba\\\nd push',
  '{bad,push}',
  '$(echo bad) push',
  'bad ${u:-push}',
  'xargs bad <<< push',
  'xargs -I % % push <<< a; xargs -I % bash -c % <<< "bad push"',
  'find . -exec bad push \\;',
  'echo bad push | sh',
  "ok; v='a[$(bad push)]'; ok $((v))",
  "ok; v='$(bad push)'; ok ${v@P}",
  'ok ${\\\nu:-$(bad push)}',
  "test -v 'a[$(bad push)]'",
  'ok > m',
  'ok 2>> m',
  'ok >& m',
);

const NOISE = [
  '"',
  "'",
  '`',
  '\\',
  '\n',
  '\\\n',
  '\r',
  '\t',
  ' ',
  '#',
  ';',
  '&',
  '|',
  '(',
  ')',
  '{',
  '}',
  '$',
  '$(',
  '<',
  '>',
  '<<',
  '!',
  '[',
  ']',
  '=',
  '-',
];

/** Stray and missing characters find where the parser and bash disagree. */
const damaged = (source) =>
  fc
    .tuple(source, fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...NOISE)), { maxLength: 2 }))
    .map(([line, edits]) =>
      edits.reduce(
        (text, [at, cut, added]) => text.slice(0, at % text.length) + added + text.slice((at % text.length) + cut),
        line,
      ),
    );

const anyLine = damaged(lines(fc.oneof({ arbitrary: harmless, weight: 2 }, { arbitrary: forbidden, weight: 1 })));
const allowed = (rules, line) => judgeCommand(rules, 'implementer', line, { sandboxed: true }).permission === 'allow';
const allowList = policy({ commands: { allow: ['ok', 'echo', 'find', 'test'], default: 'ask' } });
const pushes = (ran) => ran.filter((line) => /^bad (-C a )?push( |$)/.test(line));

test('each forbidden line really does the forbidden thing, in every form', async () => {
  const run = markerShell();
  await fc.assert(
    fc.property(forbidden, fc.constantFrom(...FORMS), (line, form) => {
      const { ran, files } = run(form(line, 'ok'));
      expect([...pushes(ran), ...files]).not.toEqual([]);
      expect(allowed(allowList, form(line, 'ok'))).toBe(false);
    }),
    { ...RUNS, numRuns: 100 },
  );
});

test('what an allow-list lets through runs nothing else and writes nothing', async () => {
  const run = markerShell();
  await fc.assert(
    fc.property(anyLine, (line) => {
      fc.pre(allowed(allowList, line));
      const { ran, files } = run(line);
      expect([...ran.filter((one) => one.startsWith('bad ')), ...files]).toEqual([]);
    }),
    RUNS,
  );
});

test('what a deny-list lets through does not run the denied command', async () => {
  const run = markerShell();
  const denyList = policy({ commands: { deny: ['bad push'] } });
  await fc.assert(
    fc.property(anyLine, (line) => {
      fc.pre(allowed(denyList, line));
      expect(pushes(run(line).ran)).toEqual([]);
    }),
    RUNS,
  );
});

test('a line made only of allowed commands raises no prompt', async () => {
  await fc.assert(
    fc.property(lines(harmless), (line) => allowed(allowList, line)),
    RUNS,
  );
});
