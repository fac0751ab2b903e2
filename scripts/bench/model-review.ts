// The cost of our own plumbing around a scripted model. docs/benchmarks.md has the method.
import { setTimeout as sleep } from 'node:timers/promises';
import { anthropicModel } from '../../src/models/anthropic.ts';
import { estimateTokens } from '../../src/models/model.ts';
import { MODEL_LENSES } from '../../src/review/model/lenses.ts';
import { call, conclude, finish, report, startMessagesServer } from '../../test/fixtures/messages-server.ts';
import { inSmallProject } from './small-project.ts';

const LATENCY_MS = 2000;
const CHALLENGE_TURNS = 4;
const TASK_TURNS = 20;

const moduleText = (name) =>
  Array.from(
    { length: 20 },
    (_, line) => `export function ${name}Step${line}(value) {\n  return value + ${line};\n}\n`,
  ).join('');
const NAMES = Array.from({ length: TASK_TURNS }, (_, index) => `part${index}`);
const committed = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'test/a.test.js': "import { test } from 'node:test';\ntest('runs', () => {});\n",
  ...Object.fromEntries(NAMES.map((name) => [`src/${name}.js`, moduleText(name)])),
};
const reads = (turns) => NAMES.slice(0, turns).map((name) => call('read', { path: `src/${name}.js` }));
const quoteOf = (name) => ({ path: `src/${name}.js`, start: 1, quote: `function ${name}Step0` });
const findingIn = (name) => ({
  severity: 'medium',
  title: name,
  trigger: 'Any.',
  effect: 'Any.',
  citations: [quoteOf(name)],
});
const challengerTurns = [...reads(CHALLENGE_TURNS - 1), conclude('upheld', 'Scripted.', [quoteOf(NAMES[0])])];

async function served(script, edited, work) {
  const server = await startMessagesServer(script);
  const model = async ({ model: id }) => anthropicModel({ apiKey: server.key, baseURL: server.url, id });
  try {
    return await inSmallProject({ committed, edited }, model, async (api) => {
      const started = performance.now();
      const task = await (await work(api)).done;
      const unfinished = task.agents.find(({ exit }) => exit !== 'finished');
      if (unfinished) throw new Error(`${unfinished.id} did not finish: ${unfinished.step}`);
      return { seconds: (performance.now() - started) / 1000, requests: server.requests };
    });
  } finally {
    await server.close();
  }
}

/** Six lenses of one to six turns, each with a finding of its own. */
async function wallTime() {
  const slowly = (turns) => turns.map((turn) => () => sleep(LATENCY_MS, turn));
  const lenses = MODEL_LENSES.map(({ id }) => id);
  const script = {
    ...Object.fromEntries(
      lenses.map((id, index) => [id, slowly([...reads(index), report([findingIn(NAMES[index])])])]),
    ),
    challenger: slowly(challengerTurns),
  };
  const edited = Object.fromEntries(
    NAMES.slice(0, 6).map((name) => [`src/${name}.js`, `${moduleText(name)}// Edited.\n`]),
  );
  const { seconds } = await served(script, edited, (api) => api.review({ brief: { lenses, noChecks: true } }));
  const floor = ((lenses.length + CHALLENGE_TURNS) * LATENCY_MS) / 1000;
  console.log(
    `Review wall time: ${seconds.toFixed(1)} s, ${(seconds / floor).toFixed(2)}× the slowest lens and challenge (${floor} s of latency). Target: 1.2×`,
  );
}

const withoutMarker = (key, value) => (key === 'cache_control' ? undefined : value);
/** The API caches in this order. A marker on the last block covers all of it, and is no part of the prefix. */
const partsOf = ({ tools, system, messages }) =>
  [tools, system, ...messages].map((part) => JSON.stringify(part, withoutMarker));
const isMarked = ({ messages }) => messages.at(-1).content.at(-1).cache_control !== undefined;

function repeatedShare(requests) {
  let [repeated, all] = [0, 0];
  for (const [index, { body }] of requests.entries()) {
    const parts = partsOf(body);
    const prefixes = requests
      .slice(0, index)
      .filter((earlier) => isMarked(earlier.body) && earlier.body.model === body.model)
      .map((earlier) => partsOf(earlier.body))
      .filter((earlier) => earlier.every((part, at) => part === parts[at]));
    repeated += Math.max(0, ...prefixes.map((prefix) => Buffer.byteLength(prefix.join(''))));
    all += Buffer.byteLength(parts.join(''));
  }
  return `${((100 * repeated) / all).toFixed(1)}% of ${Math.round(all / 1024)} KiB in ${requests.length} requests`;
}

async function cacheUse() {
  const edit = call('edit', { path: 'src/part0.js', old: 'value + 19', new: 'value + 20' });
  const script = {
    implementer: [...reads(TASK_TURNS - 3), edit, call('shell', { command: 'npm test' }), finish()],
    correctness: [...reads(2), report([findingIn(NAMES[0])])],
    'data-flow': [...reads(2), report()],
    challenger: challengerTurns,
  };
  const { requests } = await served(script, {}, (api) =>
    api.run({ brief: { goal: 'Make the last step add 20.', lenses: ['correctness', 'data-flow'] } }),
  );
  console.log(`Input that repeats a cached prefix, whole task: ${repeatedShare(requests)}. Target: 85%`);
  console.log(`  the implementer alone: ${repeatedShare(requests.filter(({ agent }) => agent === 'implementer'))}`);
}

async function fixedText() {
  const lenses = MODEL_LENSES.map(({ id }) => id);
  const script = {
    implementer: [call('write', { path: 'src/new.js', content: 'export {};\n' }), finish()],
    correctness: [report([findingIn(NAMES[0])])],
  };
  const { requests } = await served(script, {}, (api) => api.run({ brief: { goal: 'Add a module.', lenses } }));
  const sizes = new Map(
    requests.map(({ agent, body }) => [agent, estimateTokens(body.system + JSON.stringify(body.tools))]),
  );
  console.log(`Fixed prompt and tool text, at 3 characters a token. Target: under 3000`);
  for (const [agent, tokens] of sizes) console.log(`  ${agent.padEnd(18)}${tokens}`);
}

await wallTime();
await cacheUse();
await fixedText();
