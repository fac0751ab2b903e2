import { expect, it } from 'vitest';
import { failureSignature } from '../../../src/evidence/run/failure-signature.ts';

const FILES = ['a.test.js', 'test_a.py', 'a_test.go', 'src/lib.rs', 'src/test/ATest.java', 'a.js', 'a.py'];
const BODY = "it('t', () => {\ncheck(a);\ncheck(b);\ncheck(a);\n";

/** The message is of a failure at a line of the test, in a file that begins with `shift` empty lines. */
function signature(message, line, shift = 0) {
  return failureSignature(
    { titles: ['t'], message: message(line + shift, shift) },
    {
      resolve: (printed) => FILES.find((file) => file.endsWith(printed)),
      readText: async () => '\n'.repeat(shift) + BODY,
    },
  );
}

it.each([
  [
    'Jest',
    (n, s) =>
      `Error: expect(received).toBe(expected)\n    at f${s} (a.js:${s}:1)\n    at Object.<anonymous> (a.test.js:${n}:9)`,
  ],
  [
    'TAP',
    (n, s) =>
      `not ok ${s} - t\nnew Promise${s} (<anonymous>)\nduration_ms: 1.${s}\nerror: 'false == true'\nstack: |-\nTestContext.<anonymous> (a.test.js:${n}:9)\n...`,
  ],
  [
    'pytest',
    (n, s) =>
      `assert False\ntmp = 0x7f00a${s}b\n\n    def test_t():\n>       x${s}\nE       assert False\n\ntest_a.py:${n}: AssertionError`,
  ],
  [
    'unittest',
    (n, s) => `File "test_a.py", line ${n}, in t\ncheck()\nFile "a.py", line ${s}, in f\nraise E${s}\nValueError: no`,
  ],
  ['Go', (n, s) => `a_test.go:${n}: got false\n--- FAIL: TestT (0.0${s}s)`],
  ['Rust', (n, s) => `thread 't' (12${s}) panicked at src/lib.rs:${n}:5:\nassertion failed`],
  ['JUnit', (n, s) => `expected: <A@1b6d35${s}>\n\tat shop.ATest.t(ATest.java:${n})`],
])('tells the assertions of a %s test apart, wherever its lines move', async (_, message) => {
  const [first, second, repeated] = await Promise.all([2, 3, 4].map((line) => signature(message, line)));
  expect(new Set([first, second, repeated]).size).toBe(3);
  expect(await signature(message, 2, 7)).toBe(first);
});

it('ignores what each run makes up, and no value', async () => {
  const of = (text) => signature(() => text, 1);
  const noisy = (n) =>
    of(
      `/tmp/x${n}/f ${crypto.randomUUID()} after ${n} ms, pid ${n}, 127.0.0.1:4000${n} at ${new Date(Date.now() + n).toISOString()}`,
    );
  expect(await noisy(1)).toBe(await noisy(2));
  for (const [a, b] of [
    ['1 == 3', '2 == 3'],
    ["got '5s'", "got '6s'"],
    ['got 2001-01-01T00:00:00Z', 'got 2001-01-02T00:00:00Z'],
  ])
    expect(await of(a)).not.toBe(await of(b));
});
