import { groupBy } from '../../../base/group-by.ts';
import type { DraftFinding } from '../../../record/draft.ts';
import { isEnough, MARK } from '../flow/sanitizers.ts';
import { slowdowns } from '../regex/backtracking.ts';
import type { Protection, Site, Survey } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { locate, type Located, pair } from './pairing.ts';
import { DANGERS, titled } from './wording.ts';

type Lost = Located<Protection>;

const MOST_SINKS = 3;
const HARM: Record<Protection['kind'], string> = {
  key: DANGERS.key.harm,
  path: DANGERS.path.harm,
  scheme: 'A link with such a scheme can run script when it is followed.',
  length: 'A long text that fails to match can now keep the process busy.',
  characters: 'Those characters now pass unescaped into whatever is built from the result.',
  escape: 'The value is still used, now as it came.',
  authorization: 'Callers that it turned away now get through, unless something outside this change stops them.',
};
const RULES: Partial<Record<Protection['kind'], string>> = {
  key: DANGERS.key.rule,
  path: DANGERS.path.rule,
  length: 'slow-regex',
  authorization: 'authorization-removed',
};

/** A unit and those that it calls, two calls deep. */
function reach({ units }: Survey, unit: string): Set<string> {
  const callees = (name: string) => [name, ...(units.get(name)?.calls ?? [])];
  return new Set(unit === '' ? [unit] : callees(unit).flatMap(callees));
}

function callersOf({ units }: Survey, unit: string): string[] {
  return [...units].filter(([name, { calls }]) => name !== unit && calls.has(unit)).map(([name]) => name);
}

/** The units of the result that relied on a protection: its own, or if that is gone, those that called it. */
function reliers({ item, file }: Lost): string[] {
  let units = [item.at.unit];
  for (let hop = 0; hop < 3; hop++) {
    const alive = units.map((unit) => file.unitInResult(unit)).filter((unit) => file.result.units.has(unit));
    if (alive.length > 0) return alive;
    units = units.flatMap((unit) => callersOf(file.base, unit));
  }
  return [];
}

/** The places in some units that do what a kind of protection is there for. */
function sinksOf(survey: Survey, kind: Protection['kind'], units: Set<string>): Site[] {
  if (kind === 'length') {
    const run = survey.patterns.filter(({ at, input }) => units.has(at.unit) || (at.unit === '' && input));
    return run.filter((pattern) => slowdowns(pattern)?.length).map(({ at }) => at);
  }
  const exposures = survey.exposures.filter(({ sinkKind, at }) => sinkKind === kind && units.has(at.unit));
  const worstFirst = exposures.toSorted((a, b) => Number(Boolean(b.severity)) - Number(Boolean(a.severity)));
  return [...new Map(worstFirst.map(({ at }) => [at.start, at])).values()];
}

function finding(lost: Lost[], line: number, change: string, sink?: Site): DraftFinding {
  const { item, file } = lost[0]!;
  const span = sink ?? { start: line, end: line };
  return {
    rule: RULES[item.kind] ?? 'escape-removed',
    severity: item.kind === 'authorization' ? 'high' : 'medium',
    ...titled(file, sink?.unit ?? file.unitInResult(item.at.unit), (place) => `${change}${place}`),
    detail: `\`${item.at.text}\` was removed or weakened${sink ? `, and ${sink.text} still runs` : ''}. ${HARM[item.kind]}`,
    path: file.diff.path,
    line,
    citations: [file.cite('base', item.at), file.cite('result', span)],
  };
}

/** A refused word, a containment check or a length limit that is gone while what it protected remains. */
function lostCheck(lost: Lost[], units: string[]): DraftFinding[] {
  const { item, file, line } = lost[0]!;
  const words = [...new Set(lost.map((one) => one.item.what))].join(', ');
  const what =
    item.kind === 'length'
      ? 'A limit on the length of input is gone'
      : item.what === MARK.inside
        ? 'A path is no longer checked to stay in its folder'
        : `${words} is no longer refused`;
  if (item.kind === 'scheme') return [finding(lost, line, what)];
  const around = (survey: Survey, names: string[]) => new Set(names.flatMap((unit) => [...reach(survey, unit)]));
  // The nearest that has any: the function itself, then what it calls, then what its callers do.
  let sinks = sinksOf(file.result, item.kind, new Set(units));
  if (sinks.length === 0) sinks = sinksOf(file.result, item.kind, around(file.result, units));
  if (sinks.length === 0)
    sinks = sinksOf(
      file.result,
      item.kind,
      around(
        file.result,
        units.flatMap((unit) => callersOf(file.result, unit)),
      ),
    );
  if (sinks.length > 0) return sinks.slice(0, MOST_SINKS).map((sink) => finding(lost, sink.start, what, sink));
  // The function may hand the value on to code that we cannot see. If it had a sink of its own, that is gone too.
  const hadSink = sinksOf(file.base, item.kind, reach(file.base, item.at.unit)).length > 0;
  return hadSink || item.kind === 'length' || item.what === MARK.inside ? [] : [finding(lost, line, what)];
}

/** An escaping call that is gone while the value that it took is still used in the lines that replace it. */
function lostEscape(lost: Lost, unit: string): DraftFinding[] {
  const { item, file, line } = lost;
  // Where the value's sink is known, comparing its sanitizers gives the better answer.
  const traced = file.base.exposures.some(({ sanitizers }) =>
    sanitizers.some(({ start, text }) => start === item.at.start && text === item.at.text),
  );
  const span = file.result.units.get(unit);
  if (traced || !span || !file.isChanged('base', item.at)) return [];
  const bare = (text: string) => text.replace(/\s/g, '').replaceAll('"', "'");
  const used = new RegExp(`(?<![\\w$.])${bare(item.what).replace(/[^\w]/g, '\\$&')}(?![\\w$])`);
  const nearby = file.addedLines({ start: Math.max(span.start, line - 5), end: Math.min(span.end, line + 10) });
  const use = nearby.find(([, text]) => used.test(text.replaceAll('"', "'").replace(/(?<=\W)\s+|\s+(?=\W)/g, '')));
  const removedLine =
    file.diff.hunks.flatMap((hunk) => hunk.lines).find(({ oldLine }) => oldLine === item.at.start)?.text ?? '';
  const reassigned = bare(removedLine).includes(`${bare(item.what)}=${bare(item.at.text)}`);
  if (use ? /textContent|innerText|createTextNode|\.text\(/.test(use[1]) : !reassigned) return [];
  return [finding([lost], use?.[0] ?? line, `\`${item.what}\` is no longer escaped`)];
}

/** Kinds that can stand in for each other. */
const family = (kind: Protection['kind']) => (kind === 'characters' ? 'escape' : kind);

/** Guards, escapes and authorization checks that the change removes from functions that remain. */
export function compareProtections(files: ComparedFile[]): DraftFinding[] {
  const result = locate(files, 'result', (survey) => survey.protections);
  const same = ({ item }: Lost) => `${item.kind} ${item.what}`;
  const { gone, added } = pair(
    locate(files, 'base', (survey) => survey.protections),
    result,
    [
      (found) => `${found.place} ${found.line} ${same(found)}`,
      (found) => `${found.place} ${same(found)}`,
      // Moved. A check of who is asking that moves from one route to another leaves the first one open.
      (found) => (/\0[A-Z]+ \//.test(found.place) ? undefined : same(found)),
      // Replaced by another of its kind.
      ({ item, place }) =>
        item.kind === 'escape' || item.kind === 'authorization' ? `${place} ${item.kind}` : undefined,
    ],
  );
  const kept = groupBy(result, ({ file }) => file.diff.path);
  const fresh = new Set(added);
  return [...groupBy(gone, ({ item, place }) => `${place} ${item.kind}`).values()].flatMap((all) => {
    const { file, item } = all[0]!;
    const units = reliers(all[0]!);
    const [unit] = units;
    if (unit === undefined) return [];
    const within = new Set(units.flatMap((name) => [...reach(file.result, name)]));
    const remaining = (kept.get(file.diff.path) ?? []).filter((other) => family(other.item.kind) === family(item.kind));
    const nearby = remaining.filter((other) => within.has(other.item.at.unit));
    const replaced = nearby.some((other) => fresh.has(other));
    if (item.kind === 'escape') return replaced ? [] : all.flatMap((lost) => lostEscape(lost, unit));
    const lost = all.filter((one) => !nearby.some((other) => same(other) === same(one)));
    if (lost.length === 0 || replaced) return [];
    if (item.kind === 'authorization') {
      const hoisted = remaining.some(
        (other) => fresh.has(other) && (other.item.at.unit === '' || other.item.at.unit.startsWith('USE ')),
      );
      return hoisted || file.unitInResult(item.at.unit) !== unit
        ? []
        : [finding(lost, lost[0]!.line, 'An authorization check is gone')];
    }
    if (item.kind !== 'characters') return lostCheck(lost, units);
    const characters = [...new Set(lost.map((one) => one.item.what))].join(' ');
    const traced = file.base.exposures.some(({ sanitizers }) =>
      sanitizers.some(({ start, end }) => start <= item.at.start && item.at.start <= end),
    );
    const inPlace = file.unitInResult(item.at.unit) === unit;
    const stillUsed =
      !traced ||
      file.result.exposures.some(
        ({ sinkKind, steps, sanitizers }) =>
          steps.some(({ start }) => Math.abs(start - lost[0]!.line) <= 1) &&
          !sanitizers.some((sanitizer) => file.isChanged('result', sanitizer) && isEnough(sinkKind, sanitizer.stops)),
      );
    return inPlace && stillUsed ? [finding(lost, lost[0]!.line, `${characters} is no longer escaped`)] : [];
  });
}
