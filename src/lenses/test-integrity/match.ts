import { groupBy } from '../../base/group-by.ts';
import { remembered } from '../../base/remembered.ts';
import { fullName, type Scope } from './cases.ts';
import type { TestFile } from './read.ts';

/** The share of token pairs that a renamed and edited test keeps. */
const SIMILAR = 0.6;
/** A token pair that more new tests share says little about which one is meant. The bound keeps matching linear. */
const MOST_SHARERS = 8;
const MOST_CANDIDATES = 8;

export interface Matching {
  /** From each scope of the base to what it became. */
  successors: Map<Scope, Scope>;
  gone: Scope[];
  fresh: Scope[];
}

function tokenPairs(scope: Scope): Set<string> {
  const tokens = scope.body.normalized.split(' ');
  return new Set(tokens.map((token, at) => `${token} ${tokens[at + 1]}`));
}

function similarity(one: Set<string>, other: Set<string>): number {
  return (2 * [...one].filter((pair) => other.has(pair)).length) / (one.size + other.size);
}

function matchSimilar({ successors, gone, fresh }: Matching, fileOf: Map<Scope, number>): void {
  const lost = gone.filter(({ kind }) => kind === 'test');
  const pairsOf = new Map(
    lost.length > 0 ? fresh.filter(({ kind }) => kind === 'test').map((scope) => [scope, tokenPairs(scope)]) : [],
  );
  const entries = [...pairsOf].flatMap(([scope, pairs]) => [...pairs].map((pair) => ({ pair, scope })));
  const sharers = groupBy(entries, ({ pair }) => pair);
  const inFile = groupBy(pairsOf.keys(), (scope) => fileOf.get(scope));
  const proposals = lost.flatMap((old) => {
    const pairs = tokenPairs(old);
    const votes = [...pairs].map((pair) => sharers.get(pair) ?? []).filter(({ length }) => length <= MOST_SHARERS);
    const ranked = [...groupBy(votes.flat(), ({ scope }) => scope)].toSorted((a, b) => b[1].length - a[1].length);
    const candidates = [ranked.map(([scope]) => scope), inFile.get(fileOf.get(old)) ?? []].flatMap((scopes) =>
      scopes.slice(0, MOST_CANDIDATES),
    );
    return candidates.map((now) => ({ old, now, score: similarity(pairs, pairsOf.get(now)!) }));
  });
  const taken = new Set<Scope>();
  for (const { old, now, score } of proposals.toSorted((a, b) => b.score - a.score)) {
    if (score < SIMILAR || successors.has(old) || taken.has(now)) continue;
    successors.set(old, now);
    taken.add(now);
  }
}

/** Follows each scope through the change: by name and code, then by code or name alone, then by likeness. */
export function matchScopes(files: TestFile[]): Matching {
  const fileOf = new Map(
    files.flatMap(({ base, result }, at) => [...base, ...result].map((scope) => [scope, at] as const)),
  );
  const matching: Matching = {
    successors: new Map(),
    gone: files.flatMap(({ base }) => base),
    fresh: files.flatMap(({ result }) => result),
  };
  const codes = new Map<Scope, string>();
  const code = (scope: Scope) =>
    remembered(codes, scope, () => (scope.kind === 'test' ? scope.body.normalized : scope.name));
  function settle() {
    const taken = new Set(matching.successors.values());
    matching.gone = matching.gone.filter((scope) => !matching.successors.has(scope));
    matching.fresh = matching.fresh.filter((scope) => !taken.has(scope));
  }

  const keys: ((scope: Scope) => unknown[])[] = [
    (scope) => [fileOf.get(scope), fullName(scope), scope.kind === 'test' && scope.body.text],
    (scope) => [
      fullName(scope),
      scope.kind === 'file' ? fileOf.get(scope) : code(scope),
      scope.kind !== 'test' && fileOf.get(scope),
    ],
    (scope) => [fileOf.get(scope), fullName(scope)],
    (scope) => [code(scope)],
    (scope) => [fileOf.get(scope), scope.name],
    (scope) => [scope.name],
  ];
  for (const key of keys) {
    const keyOf = (scope: Scope) => [scope.kind, ...key(scope)].join('\0');
    const waiting = groupBy(matching.gone.length > 0 ? matching.fresh.toReversed() : [], keyOf);
    for (const old of matching.gone) {
      const now = waiting.get(keyOf(old))?.pop();
      if (now) matching.successors.set(old, now);
    }
    settle();
  }
  matchSimilar(matching, fileOf);
  settle();
  return matching;
}
