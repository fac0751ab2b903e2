import { groupBy } from '../../evidence/group-by.ts';
import type { Fact, MappedFile } from '../../record/audit.ts';
import type { RepoPath } from '../../record/path.ts';
import { segmentsOf } from './board.ts';
import type { CodeMap } from './map/map.ts';

/** Where data is: in one function of a file or, where the map knows none, anywhere in the file. */
interface Position {
  path: RepoPath;
  unit: number | undefined;
}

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

/**
 * The candidate paths from a source to a sink in another file, the shortest first. Sinks that the map knows to be
 * open count as facts. Each function with a source gets one path to each function with a sink of one kind.
 */
export function joinFacts(posted: Fact[], map: CodeMap): Fact[][] {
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

  function destinations(out: Fact): { at: Position; via?: Fact }[] {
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

  const followed = new Map<Fact, ReturnType<typeof destinations>>();
  const flows = new Map<string, Fact[]>();
  const placeOf = (fact: Fact) => `${positions.get(fact)!.unit ?? `line ${fact.line}`} ${fact.path}`;
  for (const source of facts.filter(({ kind }) => kind === 'source')) {
    const start = positions.get(source)!;
    const seen = new Set([keyOf(start)]);
    const queue: { at: Position; via?: Fact; trail: Fact[] }[] = [{ at: start, trail: [source] }];
    for (const { at, via, trail } of queue) {
      for (const fact of onward(at, via)) {
        const route = [...trail, fact];
        if (fact.kind === 'sink') {
          const key = `${placeOf(source)}\n${fact.type} ${placeOf(fact)}`;
          if (!flows.has(key) && route.some(({ path }) => path !== source.path)) flows.set(key, route);
          continue;
        }
        if (!followed.has(fact)) followed.set(fact, destinations(fact));
        for (const next of followed.get(fact)!) {
          if (seen.size < seen.add(keyOf(next.at)).size)
            queue.push({ ...next, trail: next.via ? [...route, next.via] : route });
        }
      }
    }
  }
  return [...flows.values()].toSorted((a, b) => a.length - b.length);
}
