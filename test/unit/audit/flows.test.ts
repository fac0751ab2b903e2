import { expect, test } from 'vitest';
import { joinFacts } from '../../../src/audit/flows.ts';
import { divide } from '../../../src/audit/shares.ts';

const byName = (a, b) => a.localeCompare(b);

/** Each file's functions take ten lines each, in order. */
function mapOf(files) {
  const entries = Object.entries(files).map(([path, { functions = [], ...more }]) => {
    const units = functions.map((name, at) => ({ name, start: at * 10 + 1, end: at * 10 + 10, calls: [] }));
    return [path, { path, imports: [], sinks: [], units, ...more }];
  });
  return new Map(entries);
}

/** `a:1 out queue jobs`. */
function factOf(text) {
  const [place, kind, type, name] = text.split(' ');
  const [path, line] = place.split(':');
  return { kind, type, name, path, line: Number(line) };
}

const join = (files, ...facts) =>
  joinFacts(facts.map(factOf), mapOf(files)).map((flow) => flow.map(({ path, line }) => `${path}:${line}`).join(' '));

test('follows a call to the imported function, and on to a sink that only the map knows', () => {
  const sinks = [2, 12].map((line) => ({ line, danger: 'sql', open: true }));
  const files = {
    a: { functions: ['show', 'other'], imports: ['b'] },
    b: { functions: ['Store.find', 'purge'], sinks },
    c: { functions: ['find'], sinks },
  };
  expect(join(files, 'a:2 source request', 'a:3 out call find', 'a:13 out call purge')).toEqual(['a:2 a:3 b:2']);
});

test('matches routes by their shape, under any prefix', () => {
  const facts = ['a:1 source file', 'a:2 out route https://x/api/orders/{id}/pdf'];
  const served = (route) => join({}, ...facts, `b:1 in route ${route}`, 'b:2 sink shell');
  expect(served('/orders/:id/pdf')).toEqual(['a:1 a:2 b:1 b:2']);
  expect(served('/users/:id/pdf')).toEqual([]);
});

test('ends at a cycle, and leaves a path within one file to its owner', () => {
  const cycle = [
    'a:1 source request',
    'a:2 out queue x',
    'b:1 in queue x',
    'b:2 out queue x',
    'b:3 sink sql',
    'a:3 sink sql',
  ];
  expect(join({}, ...cycle)).toEqual(['a:1 a:2 b:1 b:3']);
  expect(join({}, ...cycle.toReversed())).toEqual(['a:1 a:2 b:1 b:3']);
});

test('keeps each way to one sink, and starts at the sender of a message where it is known', () => {
  const workers = ['b:1 in queue x', 'b:1 source message', 'b:2 out queue z', 'c:1 in queue y', 'c:2 out queue z'];
  const rest = [...workers, 'd:1 in queue z', 'd:2 sink shell'];
  expect(join({}, 'a:1 source request', 'a:2 out queue x', 'a:3 out queue y', ...rest)).toEqual([
    'a:1 a:2 b:1 b:2 d:1 d:2',
    'a:1 a:3 c:1 c:2 d:1 d:2',
  ]);
  expect(join({}, ...rest)).toEqual(['b:1 b:2 d:1 d:2']);
});

test('gives every file one owner in shares of a bounded size', () => {
  const files = Array.from({ length: 500 }, (_, at) => `f${at}`);
  const map = new Map(files.map((path, at) => [path, { size: (at * 7919) % 30_000 }]));
  const every = (lens, step) => ({ lens, reads: [{ paths: files.filter((_, at) => at % step === 0) }] });
  const shares = divide({ files, proposals: [every('wide', 2), every('narrow', 3)] }, map);

  const given = shares.flatMap((share) => share.files.map(({ path, lenses }) => [path, [share.lens, ...lenses]]));
  expect(given.map(([path]) => path).toSorted(byName)).toEqual(files.toSorted(byName));
  expect(Object.fromEntries(given)).toMatchObject({ f1: ['wide', 'wide'], f6: ['narrow', 'narrow', 'wide'] });
  const bytes = shares.map((share) => share.files.reduce((sum, { path }) => sum + map.get(path).size, 0));
  expect(Math.max(...bytes)).toBeLessThanOrEqual(60_000);
});
