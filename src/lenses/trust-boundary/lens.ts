import type { Language } from '../../ecosystems/syntax/grammar.ts';
import { cite } from '../../evidence/changed-lines.ts';
import { groupBy } from '../../base/group-by.ts';
import { isTestPath } from '../../ecosystems/test-files.ts';
import { type FileDiff, type Omission, pathOnSide, type Side } from '../../record/change.ts';
import type { DraftFinding, LensReport } from '../../record/draft.ts';
import { nameSome } from '../../record/text.ts';
import type { ChangeUnderReview, StaticLens } from '../lens.ts';
import { languageOf } from '../../ecosystems/syntax/language.ts';
import { parse, type Syntax, type Unparsed } from '../../ecosystems/syntax/parse.ts';
import type { FlowFinding } from './compare/exposures.ts';
import { ComparedFile } from './compare/file.ts';
import { spanOf, type Survey } from './survey-record.ts';

const LANGUAGES = new Set<Language | undefined>(['javascript', 'typescript', 'tsx', 'python']);
const NOTHING: Survey = { exposures: [], faults: [], generators: [], patterns: [], protections: [], units: new Map() };

/** Undefined where the file does not exist or is not in one of our languages. */
async function read(change: ChangeUnderReview, diff: FileDiff, side: Side): Promise<Syntax | Unparsed | undefined> {
  const path = pathOnSide(diff, side);
  // Declarations do not run, and a link's text is only its target.
  if (!path || /\.d\.[cm]?ts$/.test(path) || (side === 'base' ? diff.oldMode : diff.newMode) === '120000')
    return undefined;
  const text = await change.trees[side].readText(path);
  const language = languageOf(path, text);
  if (!language || !LANGUAGES.has(language)) return undefined;
  return text === undefined ? { reason: 'it is not text' } : parse(text, language, change.assets);
}

async function compareFile(
  change: ChangeUnderReview,
  diff: FileDiff,
): Promise<{ file?: ComparedFile; gap?: string | undefined; earlier?: true }> {
  const result = await read(change, diff, 'result');
  if (result && 'reason' in result) return { gap: result.reason };
  if (!result && diff.status !== 'deleted') return {};
  // The regular-expression libraries take a while to load, and most commands never need them.
  const { survey } = await import('./survey.ts');
  const now = result ? survey(result.root) : NOTHING;
  const base = await read(change, diff, 'base');
  if (!result && !base) return {};
  // With no base to compare with, all of the result counts as new.
  const file = new ComparedFile(diff, base && 'root' in base ? survey(base.root) : NOTHING, now);
  // An error in lines that the change does not touch hides the same code on both sides.
  const error = result?.errors.find((node) => {
    const span = { start: node.line, end: node.endLine };
    return (
      file.isChanged('result', span) ||
      diff.hunks.some((hunk) => hunk.newStart <= span.end && span.start < hunk.newStart + hunk.newLines)
    );
  });
  if (error) return { file, gap: `its syntax cannot be read at line ${spanOf(error).start}` };
  return {
    file,
    gap: result && base && 'reason' in base ? `its earlier version cannot be read: ${base.reason}` : undefined,
    earlier: true,
  };
}

/** Tests run on input that their authors chose, so what they do with it is worth a note and no more. */
function inTests(finding: FlowFinding): FlowFinding[] {
  return finding.severity === 'low'
    ? []
    : [{ ...finding, severity: 'low', detail: `${finding.detail} This is test code.` }];
}

/** A note that would be made on several lines of a file is made once, and cites them all. */
function withLowOnesTogether(findings: FlowFinding[]): FlowFinding[] {
  const groups = groupBy(findings, (one) =>
    one.severity === 'low' ? `${one.path} ${one.identity ?? one.title}` : one,
  );
  return [...groups.values()].map(([first, ...rest]) => {
    if (rest.length === 0) return first!;
    const others = rest.map(({ path, line }) => cite('result', path!, line!));
    const lines = nameSome(rest.map(({ line }) => String(line)));
    const detail = `${first!.detail} The same on ${rest.length === 1 ? 'line' : 'lines'} ${lines}.`;
    return { ...first!, detail, citations: [...first!.citations, ...others.slice(0, 5)] };
  });
}

function onChangedLine({ changedLine, input: _, ...finding }: FlowFinding): DraftFinding {
  return { ...finding, line: changedLine ?? finding.line };
}

async function review(change: ChangeUnderReview): Promise<LensReport> {
  const files: ComparedFile[] = [];
  const gaps: Omission[] = [];
  for (const diff of change.diffs) {
    change.signal.throwIfAborted();
    const { file, gap, earlier } = await compareFile(change, diff);
    if (file) files.push(file);
    if (gap) gaps.push({ path: diff.path, reason: gap, ...(earlier && { earlier }) });
  }
  if (files.length === 0) return { findings: [], inspected: [], gaps };
  const { compareChange } = await import('./compare/change.ts');
  // Code that moves from a test into the product is new there, so the two are compared apart.
  const product = compareChange(files.filter(({ diff }) => !isTestPath(diff.path)));
  const tests = compareChange(files.filter(({ diff }) => isTestPath(diff.path)));
  const byPath = new Map([...tests.gaps, ...product.gaps, ...gaps].map((gap) => [gap.path, gap]));
  return {
    findings: withLowOnesTogether([...product.findings, ...tests.findings.flatMap(inTests)]).map(onChangedLine),
    inspected: files.map(({ diff }) => diff.path).filter((path) => !byPath.has(path)),
    gaps: [...byPath.values()],
  };
}

export const trustBoundaryLens: StaticLens = { id: 'trust-boundary', review };
