import { groupBy } from '../base/group-by.ts';
import type { Fact, MappedFile } from '../record/audit.ts';
import type { RepoPath } from '../record/path.ts';
import { segmentsOf } from './board.ts';
import type { CodeMap } from './map/map.ts';

/** Where data is: in one function of a file or, where the map knows none, anywhere in the file. */
interface Position {
  path: RepoPath;
  unit: number | undefined;
}

/** The other end of a hand-off, with the fact that receives it if there is one. */
interface Arrival {
  at: Position;
  via?: Fact;
}

/** A guarded way to a function must not hide an open one, and yet all the ways can be very many. */
const MOST_WAYS = 4;

const keyOf = ({ path, unit }: Position) => `${unit} ${path}`;

function unitAt(file: MappedFile | undefined, line: number): number | undefined {
  const around = (file?.units ?? []).flatMap(({ name, start, end }, index) =>
    name && start <= line && line <= end ? { index, length: end - start } : [],
  );
  return around.toSorted((a, b) => a.length - b.length)[0]?.index;
}

/** A unit with those that it calls or holds, near and far. */
function reachOf({ units }: MappedFile, from: number): Set<number> {
  const reached = new Set([from]);
  for (const index of reached) {
    const { name, calls } = units[index]!;
    for (const callee of calls) reached.add(callee);
    for (const [inner, unit] of units.entries()) if (unit.name.startsWith(`${name}.`)) reached.add(inner);
  }
  return reached;
}

/** A router that is mounted under a prefix spells only the end of its routes. */
function sameRoute(a: string, b: string): boolean {
  const [ours, theirs] = [segmentsOf(a).toReversed(), segmentsOf(b).toReversed()];
  const shared = ours.slice(0, theirs.length).map((part, at) => [part, theirs[at]]);
  if (!shared.length) return ours.length === theirs.length;
  const named = shared.some(([one, other]) => one === other && (one !== '*' || shared.length === 1));
  return named && shared.every(([one, other]) => one === other || one === '*' || other === '*');
}

/** The board as a graph: from a position to the facts that data can reach there, and from a hand-off to its other ends. */
function graphOf(posted: Fact[], map: CodeMap) {
  const known = [...map.values()].flatMap(({ path, sinks }) =>
    sinks.filter(({ open }) => open).map(({ line, danger }): Fact => ({ kind: 'sink', type: danger, path, line })),
  );
  // Agents post in any order, and the same board must give the same paths.
  const facts = [...posted, ...known].toSorted((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
  const positions = new Map(
    facts.map((fact) => [fact, { path: fact.path, unit: unitAt(map.get(fact.path), fact.line) }]),
  );
  const exits = groupBy(
    facts.filter(({ kind }) => kind === 'out' || kind === 'sink'),
    ({ path }) => path,
  );
  const arrivals = facts.filter(({ kind }) => kind === 'in');

  function onward({ path, unit }: Position, via: Fact | undefined): Fact[] {
    const all = exits.get(path) ?? [];
    if (unit === undefined) return all;
    const reach = reachOf(map.get(path)!, unit);
    const near = all.filter((fact) => reach.has(positions.get(fact)!.unit ?? unit));
    // The line that subscribes to a queue or a route may only name its handler.
    return near.length || !via || via.type === 'call' ? near : all;
  }

  function destinations(out: Fact): Arrival[] {
    const sameName = (name: string) => (out.type === 'route' ? sameRoute(out.name!, name) : out.name === name);
    if (out.type === 'call') {
      // An import may only pass on what it imports.
      const near = [out.path, ...(map.get(out.path)?.imports ?? [])];
      const anywhere = [...exits.keys()];
      for (const paths of [near, near.flatMap((path) => map.get(path)?.imports ?? []), anywhere]) {
        const defined = paths.flatMap((path) =>
          (map.get(path)?.units ?? []).flatMap(({ name }, unit) =>
            sameName(name.replace(/^.*\./, '')) && (path !== out.path || unit !== positions.get(out)!.unit)
              ? { at: { path, unit } }
              : [],
          ),
        );
        // With no import to go by, as for an injected service, a name counts only if one function has it.
        if (paths === anywhere ? defined.length === 1 : defined.length) return defined;
      }
    }
    const ends = arrivals.filter(({ type, name }) => type === out.type && sameName(name!));
    if (ends.length || out.type !== 'call') return ends.map((via) => ({ at: positions.get(via)!, via }));
    // In a language whose functions the map does not know, the callee can be anywhere in an import.
    const unknown = (map.get(out.path)?.imports ?? []).filter((path) => !map.get(path)?.units.length);
    return unknown.map((path) => ({ at: { path, unit: undefined } }));
  }

  const followed = new Map<Fact, Arrival[]>();
  return {
    positionOf: (fact: Fact) => positions.get(fact)!,
    sources: facts.filter(({ kind }) => kind === 'source'),
    onward,
    follow: (out: Fact) => followed.get(out) ?? followed.set(out, destinations(out)).get(out)!,
  };
}

/**
 * The candidate paths from a source to a sink in another file, the shortest first. Sinks that the map knows to be
 * open count as facts. Sources of one function count as one, and so do its sinks of one kind.
 */
export function joinFacts(posted: Fact[], map: CodeMap): Fact[][] {
  const { positionOf, sources, onward, follow } = graphOf(posted, map);
  const placeOf = (fact: Fact) => `${positionOf(fact).unit ?? `line ${fact.line}`} ${fact.path}`;
  const flows = new Map<string, Fact[]>();
  for (const source of sources) {
    const visits = new Map<string, number>();
    const queue: (Arrival & { trail: Fact[] })[] = [{ at: positionOf(source), trail: [source] }];
    for (const { at, via, trail } of queue) {
      for (const fact of onward(at, via).filter((one) => !trail.includes(one))) {
        const route = [...trail, fact];
        const key = route.map((one) => `${one.kind} ${one.type} ${one.name} ${placeOf(one)}`).with(0, placeOf(source));
        const crosses = fact.kind === 'sink' && route.some(({ path }) => path !== source.path);
        if (crosses && !flows.has(key.join('\n'))) flows.set(key.join('\n'), route);
        for (const next of fact.kind === 'out' ? follow(fact) : []) {
          const times = visits.get(keyOf(next.at)) ?? 0;
          if (times === MOST_WAYS || (next.via && trail.includes(next.via))) continue;
          visits.set(keyOf(next.at), times + 1);
          queue.push({ ...next, trail: next.via ? [...route, next.via] : route });
        }
      }
    }
  }
  // A worker's owner may post its message as a source. The path that shows who sent it says more.
  const tailOf = (route: Fact[]) => JSON.stringify(route);
  const all = [...flows.values()];
  const tails = new Set(
    all.flatMap((route) => route.flatMap(({ kind }, at) => (kind === 'in' ? tailOf(route.slice(at + 1)) : []))),
  );
  return all
    .filter(([source, ...rest]) => source!.type !== 'message' || !tails.has(tailOf(rest)))
    .toSorted((a, b) => a.length - b.length);
}
