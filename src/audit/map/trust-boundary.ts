import { isTestPath } from '../../ecosystems/test-files.ts';
import type { MappedFile } from '../../record/audit.ts';
import type { FileDiff } from '../../record/change.ts';
import type { LensReport } from '../../record/draft.ts';
import { compareChange } from '../../lenses/trust-boundary/compare/change.ts';
import { ComparedFile } from '../../lenses/trust-boundary/compare/file.ts';
import { isEnough } from '../../lenses/trust-boundary/flow/sanitizers.ts';
import type { Survey } from '../../lenses/trust-boundary/survey-record.ts';
import { survey } from '../../lenses/trust-boundary/survey.ts';
import { languageOf } from '../../ecosystems/syntax/language.ts';
import { parse } from '../../ecosystems/syntax/parse.ts';

type Surveyed = Pick<MappedFile, 'sinks' | 'units'> & { report: LensReport };

const NOTHING: Survey = { exposures: [], faults: [], generators: [], patterns: [], protections: [], units: new Map() };
const RUN_AS_GIVEN = new Set(['shell', 'code', 'sql']);
const FOLLOWED = new Set(['javascript', 'typescript', 'python']);

function sinksOf({ exposures }: Survey): MappedFile['sinks'] {
  const sinks = new Map<string, MappedFile['sinks'][number]>();
  for (const { at, sinkKind, severity, sanitizers } of exposures) {
    const stops = sanitizers.flatMap((sanitizer) => sanitizer.stops);
    const key = `${at.start} ${sinkKind}`;
    const open = sinks.get(key)?.open || (severity !== undefined && !isEnough(sinkKind, stops));
    sinks.set(key, { line: at.start, danger: sinkKind, open });
  }
  return [...sinks.values()];
}

function unitsOf({ units }: Survey): MappedFile['units'] {
  const places = new Map([...units.keys()].map((name, index) => [name, index]));
  return [...units].map(([name, { start, end, calls }]) => {
    // A slice of a string keeps the whole file's text in memory, and a copy does not.
    return { name: structuredClone(name), start, end, calls: [...calls].flatMap((callee) => places.get(callee) ?? []) };
  });
}

/** Parses a source file once, for both the map and the lens. */
export async function surveyFile(diff: FileDiff, text: string, language: string, assets: string): Promise<Surveyed> {
  const { path } = diff;
  const passed = (reason?: string) => ({
    sinks: [],
    units: [],
    report: { findings: [], inspected: [], gaps: reason ? [{ path, reason }] : [] },
  });
  // Tests run on input that their authors chose, and declarations do not run.
  if (isTestPath(path) || /\.d\.[cm]?ts$/.test(path)) return passed();
  if (!FOLLOWED.has(language)) return passed(`no model-free lens follows data in ${language}`);
  const syntax = await parse(text, languageOf(path, text)!, assets);
  if ('reason' in syntax) return passed(syntax.reason);
  const found = survey(syntax.root);
  // A caller's path or key is news in a change. In a whole tree it is everyday code, and stays on the map as a sink.
  const exposures = found.exposures.filter(({ source, sinkKind }) => source === 'remote' || RUN_AS_GIVEN.has(sinkKind));
  const { findings, gaps } = compareChange([new ComparedFile(diff, NOTHING, { ...found, exposures })]);
  const [error] = syntax.errors;
  const gap = error ? { path, reason: `its syntax cannot be read at line ${error.line}` } : gaps[0];
  const report = {
    findings: structuredClone(findings.filter(({ severity }) => severity !== 'low')),
    inspected: gap ? [] : [path],
    gaps: gap ? [gap] : [],
  };
  return { sinks: sinksOf(found), units: unitsOf(found), report };
}
