import type { DraftCitation } from '../../../record/draft.ts';
import type { Exposure, FlowStep } from '../survey-record.ts';
import type { ComparedFile } from './file.ts';
import { SOURCES } from './wording.ts';

const MOST_SHOWN = 12;
/** Of the steps that follow one another on a line, the one that ranks highest speaks for it. */
const RANKS: Record<FlowStep['how'], number> = {
  parameter: 5,
  passed: 5,
  callback: 4,
  read: 3,
  built: 2,
  returned: 1,
  called: 1,
  stored: 0,
};

function quoted({ name, code }: FlowStep): string {
  return [name, code].flatMap((text) => (text ? [`\`${text}\``] : [])).join(' in ');
}

/** What arrives at the sink, in the code's own words. */
export function subjectOf({ trail, origin, isKey }: Exposure): string {
  const read = trail.findLast(({ how }) => how === 'read' || how === 'parameter')!;
  return `${isKey ? 'A key of ' : origin.endsWith('()') ? 'The result of ' : ''}${quoted(read)}`;
}

function wordsFor(step: FlowStep): string {
  const callee = quoted(step) || 'a function';
  switch (step.how) {
    case 'parameter':
    case 'read':
      return `${quoted(step)} is read from it`;
    case 'stored':
      return 'It is stored in a variable';
    case 'built':
      return 'It is built into a longer text';
    case 'called':
      return `It passes through ${callee}`;
    case 'passed':
      return `It is passed to ${callee}`;
    case 'callback':
      return `It is passed to the callback of ${callee}`;
    case 'returned':
      return 'It is returned';
  }
}

/** The steps after the source: one for each visit to a line, and every call that the value is passed to. */
function stepsBetween(file: ComparedFile, { trail: [source, ...rest], sinkLines }: Exposure): FlowStep[] {
  const steps: FlowStep[] = [];
  for (const step of rest) {
    const last = steps.at(-1);
    if (step.how === 'passed' || step.start !== (last ?? source!).start) steps.push(step);
    else if (last && RANKS[step.how] > RANKS[last.how]) steps[steps.length - 1] = step;
  }
  if (steps.at(-1)?.start === sinkLines.start && steps.at(-1)!.how !== 'passed') steps.pop();
  const weight = (step: FlowStep) => RANKS[step.how] + (file.isChanged('result', step) ? 10 : 0);
  // Among equals, those nearest the sink stay.
  const kept = new Set(steps.toSorted((a, b) => weight(a) - weight(b)).slice(2 - MOST_SHOWN));
  return steps.filter((step) => kept.has(step));
}

/** The sink, then the way to it from the source. A flow within one line needs no steps. */
export function citeFlow(file: ComparedFile, exposure: Exposure): DraftCitation[] {
  const { at, trail, source } = exposure;
  const sink = file.cite('result', at, `It reaches ${at.text}`);
  if (trail.every(({ start }) => start === at.start)) return [sink];
  const first = trail[0]!;
  return [
    sink,
    file.cite('result', first, `${quoted(first)} ${SOURCES[source]}`),
    ...stepsBetween(file, exposure).map((step) => file.cite('result', step, wordsFor(step))),
  ];
}

/**
 * `line` if the change adds it, or else the added line of the flow that is nearest the sink, or else that of a check on
 * the way. A pull request shows an annotation only on a line of its diff.
 */
export function changedLineOf(file: ComparedFile, exposure: Exposure, line: number): number | undefined {
  const { sinkLines, trail, sanitizers } = exposure;
  const spans = [{ start: line, end: line }, sinkLines, ...trail.toReversed(), ...sanitizers];
  // A step's own first line says more than a later line of a long expression, which may be about something else.
  const added =
    spans.slice(0, 2).flatMap((span) => file.addedLines(span))[0] ??
    spans.flatMap(({ start }) => file.addedLines({ start, end: start }))[0] ??
    spans.flatMap((span) => file.addedLines(span))[0];
  return added?.[0];
}
