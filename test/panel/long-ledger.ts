import { appendFile, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { sealLine } from '../../src/ledger/chain.ts';
import { EVENTS_FILE, Ledger } from '../../src/ledger/ledger.ts';
import { withLock } from '../../src/ledger/lock.ts';
import { Event } from '../../src/record/event.ts';

const LENS = 'correctness';
const SEVERITIES = ['high', 'medium', 'low'];
const DETAIL = 'A request that arrives while the cache is being filled reads half an entry, and is charged for it. ';

export async function ledgerOf(home, id) {
  const paths = await readdir(home, { recursive: true });
  return new Ledger(
    join(
      home,
      paths.find((path) => basename(path) === id),
    ),
  );
}

/** The line that the findings cite, three quarters of the way down. */
export const FAILURE = 'expected 330 to equal 331';

async function storeLog(blobs, bytes) {
  const lineOf = (number) =>
    `\x1b[32m✓\x1b[39m cart › totals › case ${number} adds up to the cent \x1b[2m(${number % 9} ms)\x1b[22m\n`;
  const lines = Math.ceil(bytes / Buffer.byteLength(lineOf(100_000)));
  const failure = Math.ceil(lines * 0.75);
  const { blob } = await blobs.capture(async (sink) => {
    for (let start = 1; start <= lines; start += 10_000) {
      const numbers = Array.from({ length: Math.min(10_000, lines - start + 1) }, (_, index) => start + index);
      await sink(
        numbers.map((number) => (number === failure ? `\x1b[31m${FAILURE}\x1b[39m\n` : lineOf(number))).join(''),
      );
    }
  });
  return { blob, failure, lines };
}

function* turns(blob) {
  const agent = LENS;
  for (let turn = 0; ; turn++) {
    yield { type: 'model-used', agent, usage: { input: 40, output: 20, cacheRead: 0, cacheWrite: 0 }, usd: 0.0002 };
    yield { type: 'agent-said', agent, text: `Turn ${turn}: the callers of this function are worth a look.` };
    yield { type: 'tool-called', agent, tool: 'read', summary: `src/module-${turn % 200}.ts`, input: blob };
    yield { type: 'tool-returned', agent, tool: 'read', outcome: 'done', output: blob };
  }
}

/**
 * Adds made-up but valid events to a real task, until it has `events` of them: an agent's turns, and `findings` that
 * each cite the log and lines of `path`. `before` and `after` go around them. Gives the log's line count and cited line.
 */
export async function lengthen(ledger, { events, findings, logBytes, path, before = [], after = [] }) {
  const { blob, failure, lines } = await storeLog(ledger.blobs, logBytes);
  const code = await ledger.blobs.put('export function add(a, b) {\n  return a + b;\n}\n');
  await withLock(join(ledger.folder, EVENTS_FILE), async () => {
    const task = await ledger.task();
    const tree = task.resultTree ?? task.baseTree;
    const run = { command: 'npm test', exitCode: 1, timedOut: false, durationMs: 60_000, sandboxed: true };
    const numbers = Array.from({ length: findings }, (_, index) => index + 1);
    const profile = {
      id: LENS,
      role: 'reviewer',
      model: 'scripted',
      promptVersion: null,
      tools: {},
      hosts: [],
      env: [],
    };
    const evidence = [
      { id: 'log', kind: 'log', tree, title: 'unit on the result', blob, ...run },
      ...numbers.map((n) => ({
        id: `code${n}`,
        kind: 'code',
        tree,
        title: path,
        blob: code,
        side: 'result',
        path,
        firstLine: 1,
      })),
    ];
    const raised = numbers.map((n) => ({
      id: `long${n}`,
      lens: LENS,
      severity: SEVERITIES[Math.floor((3 * (n - 1)) / findings)],
      grade: 'cited',
      title: `Fault ${n}: a stale entry is read from the cache`,
      detail: DETAIL.repeat(4),
      path,
      line: 2,
      citations: [
        { evidence: 'log', lines: { start: failure, end: failure } },
        { evidence: `code${n}`, lines: { start: 2, end: 2 } },
      ],
      unverified: [],
      fingerprint: `long${n}`,
    }));
    const opening = [...before, { type: 'agent-started', profile }];
    const closing = [
      ...evidence.map((one) => ({ type: 'evidence-stored', evidence: one })),
      { type: 'agent-ended', agent: LENS, exit: 'finished', message: '', seconds: 1 },
      { type: 'lens-ended', lens: LENS, incomplete: null, inspected: [path], gaps: [], findings: raised },
      ...after,
    ];
    const filler = turns(code);
    const length = Math.max(0, events - task.events - opening.length - closing.length);
    let end = (await ledger.entries()).at(-1);
    const sealed = [...opening, ...Array.from({ length }, () => filler.next().value), ...closing].map((event) => {
      const line = sealLine(Event.parse(event), end);
      end = { seq: end.seq + 1, hash: line.slice(-66, -2) };
      return `${line}\n`;
    });
    await appendFile(join(ledger.folder, EVENTS_FILE), sealed.join(''));
  });
  return { lines, failure };
}
