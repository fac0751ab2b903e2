import type { DraftFinding } from '../../../record/draft.ts';
import { Severity } from '../../../record/finding.ts';
import { isEnough, isWeaker, MARK } from '../flow/sanitizers.ts';
import type { Exposure } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { locate, type Located, pair } from './pairing.ts';
import { changedLineOf, citeFlow, subjectOf } from './trail.ts';
import { DANGERS, SOURCES, titled } from './wording.ts';

type Flow = Located<Exposure>;

/** Findings are told apart by `line`, since many flows can share one changed line. The lens moves them there last. */
export type FlowFinding = DraftFinding & {
  changedLine?: number | undefined;
  /** Which input it is about, and where that comes in. */
  input?: { title: string; identity: string };
};

/** One removed sanitizer can lay many sinks bare. The first few show it. */
const MOST_PER_SANITIZER = 3;

function stopsOf({ sanitizers }: Exposure): string[] {
  return [...new Set(sanitizers.flatMap(({ stops }) => stops))].toSorted();
}

/** 0 for everyday or sanitized code, and then from low up. */
function threat(exposure: Exposure): number {
  if (!exposure.severity || isEnough(exposure.sinkKind, stopsOf(exposure))) return 0;
  return Severity.options.length - 1 - Severity.options.indexOf(exposure.severity);
}

const same = ({ item }: Flow) => `${item.sinkKind} ${item.origin}`;
const state = ({ item }: Flow) => `${threat(item)} ${stopsOf(item).join('')}`;
const route = ({ item, file }: Flow) => (item.entry ? file.unitInResult(item.entry.unit) : '');
const KEYS: ((flow: Flow) => string | undefined)[] = [
  // Untouched code first, so that a new line is not mistaken for the old one that it copies.
  (flow) =>
    `${flow.place} ${same(flow)} ${flow.item.code} ${state(flow)} ${route(flow)} ${flow.item.entry?.text} ${flow.line}`,
  (flow) => `${flow.place} ${same(flow)} ${flow.item.code} ${state(flow)} ${route(flow)}`,
  (flow) => `${flow.place} ${same(flow)} ${flow.item.code} ${route(flow)}`,
  (flow) => `${flow.place} ${same(flow)} ${state(flow)}`,
  (flow) => `${flow.place} ${same(flow)} ${route(flow)}`,
  // Moved to another function or file.
  (flow) => `${same(flow)} ${flow.item.code} ${state(flow)}`,
  // The same expression, fed under another name.
  (flow) => `${flow.place} ${flow.item.sinkKind} ${flow.item.code} ${state(flow)}`,
  (flow) => (flow.item.entry ? undefined : `${flow.place} ${flow.item.sinkKind} ${flow.item.code}`),
  // Edited, and no worse than it was.
  (flow) => (threat(flow.item) > 0 ? `${flow.place} ${flow.item.sinkKind} ${threat(flow.item)}` : undefined),
];

/** The identity names the origin, which no respelling of the read alters. */
function titleOf(item: Exposure, file: ComparedFile, unit: string, what: string) {
  const { origin, isKey } = item;
  const fixed = `${isKey ? 'A key of ' : origin.endsWith('()') ? 'The result of ' : ''}\`${origin}\``;
  return titled(
    file,
    unit,
    (place) => `${subjectOf(item)} ${what}${place}`,
    (place) => `${fixed} ${what}${place}`,
  );
}

function inputOf(item: Exposure, file: ComparedFile) {
  const { unit } = item.entry ?? item.at;
  return titled(
    file,
    unit,
    (place) => `${subjectOf(item)}${place}`,
    (place) => `${item.origin}${place}`,
  );
}

function newFlow({ item, file }: Flow, severity: Severity): FlowFinding {
  const { rule, target, harm, remedy } = DANGERS[item.sinkKind];
  // A new call of an old wrapper is shown at the call. So is each that hands on a request's data: who may make that
  // request is judged route by route.
  const isOwnCase = item.source === 'remote' || !file.isChanged('result', item.at);
  const at = item.entry && isOwnCase && file.isChanged('result', item.entry) ? item.entry : item.at;
  const partly = item.sanitizers[0] ? ` \`${item.sanitizers[0].text}\` is not enough to stop that.` : '';
  return {
    rule,
    severity,
    ...titleOf(item, file, at.unit, `reaches ${target}`),
    detail: `${subjectOf(item)} ${SOURCES[item.source]} and now reaches ${item.at.text} on line ${item.at.start}. ${harm}${partly} ${remedy}`,
    path: file.diff.path,
    line: at.start,
    changedLine: changedLineOf(file, item, at.start),
    input: inputOf(item, file),
    judgedCode: item.judgedCode(),
    citations: citeFlow(file, item),
  };
}

function lostSanitizer(old: Flow, { item, file }: Flow): (FlowFinding & { cause: string }) | undefined {
  const [before, after] = [stopsOf(old.item), stopsOf(item)];
  if (!isWeaker(item.sinkKind, before, after)) return undefined;
  const missing = before.filter((stop) => !after.includes(stop));
  const remote = item.source === 'remote' && !item.derived;
  if (missing.every((stop) => stop === MARK.normal) && !remote) return undefined;
  const candidates = old.item.sanitizers.filter(({ stops }) => stops.some((stop) => missing.includes(stop)));
  const lost = candidates.find((sanitizer) => old.file.isChanged('base', sanitizer)) ?? candidates[0]!;
  // Where data is everyday, a test that is not plainly about this sinkKind most likely served something else. And a
  // function that the value now passes may do what the old sanitizer did.
  const incidental =
    !item.severity &&
    item.sinkKind !== 'code' &&
    missing.every((stop) => stop === MARK.all || stop === MARK.own || stop.length === 1) &&
    !/esc|saniti|safe|secure|basename|encode|create\(null|text|find\(|querySelector/i.test(lost.text);
  const doubtful = incidental || (item.derived && !old.item.derived);
  const { rule, target, harm } = DANGERS[item.sinkKind];
  const named = missing.filter((stop) => !stop.startsWith('(') || stop === '(');
  const how =
    after.length === 0 ? 'is gone' : named.length > 0 ? `no longer stops ${named.join(' ')}` : 'is weaker now';
  return {
    cause: `${old.file.diff.path}:${lost.start}`,
    rule,
    severity: doubtful ? 'low' : remote && !isEnough(item.sinkKind, after) ? 'high' : 'medium',
    ...titleOf(item, file, item.at.unit, `has lost a sanitizer on its way to ${target}`),
    detail: `Before this change it passed \`${lost.text}\`. That sanitizer ${how}, and the value still reaches ${item.at.text} on line ${item.at.start}. ${harm}`,
    path: file.diff.path,
    line: item.at.start,
    changedLine: changedLineOf(file, item, item.at.start),
    input: inputOf(item, file),
    judgedCode: item.judgedCode(),
    citations: [...citeFlow(file, item), old.file.cite('base', lost)],
  };
}

/** Data that newly reach a sink, or reach it with less sanitizer than before. */
export function compareExposures(files: ComparedFile[]): FlowFinding[] {
  const [base, result] = [
    locate(files, 'base', (survey) => survey.exposures),
    locate(files, 'result', (survey) => survey.exposures),
  ];
  const { pairs, gone, added } = pair(base, result, KEYS);
  const findings: FlowFinding[] = [];
  const shown = new Map<string, Set<number | null>>();
  for (const [old, now] of pairs.toSorted(
    ([, a], [, b]) => threat(b.item) - threat(a.item) || a.item.at.start - b.item.at.start,
  )) {
    const lost = lostSanitizer(old, now);
    if (lost) {
      const { cause, ...finding } = lost;
      const lines = shown.get(cause) ?? new Set();
      if (lines.size < MOST_PER_SANITIZER || lines.has(finding.line)) findings.push(finding);
      shown.set(cause, lines.add(finding.line));
    } else if (threat(now.item) > threat(old.item)) findings.push(newFlow(now, now.item.severity!));
  }

  const worst = (flows: Flow[], key: (flow: Flow) => string) => {
    const threats = new Map<string, number>();
    for (const flow of flows) threats.set(key(flow), Math.max(threats.get(key(flow)) ?? 0, threat(flow.item)));
    return (flow: Flow) => (threats.get(key(flow)) ?? 0) >= threat(flow.item);
  };
  const exposedAlready = worst(base, (flow) => `${flow.place} ${same(flow)} ${route(flow)}`);
  const replacesInPlace = worst(gone, ({ place, item }) => `${place} ${item.sinkKind}`);
  const replacesInFile = worst(gone, (flow) => `${flow.file.diff.path} ${same(flow)}`);
  for (const flow of added.filter(({ item }) => threat(item) > 0)) {
    const { item, file } = flow;
    const touched = [item.at, ...item.steps].some((span) => file.isChanged('result', span));
    // One more use of a path or a key that was already used unchecked opens nothing new. One more command does.
    const repeated = (item.sinkKind === 'path' || item.sinkKind === 'key' || !touched) && exposedAlready(flow);
    const reworked = repeated || replacesInPlace(flow) || replacesInFile(flow);
    findings.push(newFlow(flow, reworked ? 'low' : item.severity!));
  }
  return findings;
}
