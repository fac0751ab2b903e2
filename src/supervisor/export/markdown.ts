import { readPage } from '../../evidence/cite/pages.ts';
import { type Citation, type Finding, isStanding } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { proofSummary, proofText } from '../../task/views/proof.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome, shorten, splitLines } from '../../record/text.ts';
import { commentPlace, evidenceLabels, findingView } from '../../task/views/finding.ts';
import { cautionsOf, decisionTexts, reasonsOf } from '../../task/views/task.ts';
import { capitalise, dotted } from '../../task/views/text.ts';
import { code, codeBlock, prose } from './markdown-text.ts';
import { attestationsOf, discreetFindings, type Outgoing } from './outgoing.ts';
import { hunkMarks, unrunText } from '../../task/views/hunks.ts';

/** A pull request's comment holds 65,536 characters. The findings get these, and each other section is cut short. */
const ROOM_FOR_FINDINGS = 35_000;
const ROOM_FOR_LIST = 4000;
const QUOTES_SHOWN = 3;
const LINES_SHOWN = 10;
const TEST_LINES_SHOWN = 30;

const brief = (text: string) => prose(shorten(text, 500));

/** As many whole parts as fit, and a line that counts the rest. */
function fitted(parts: string[], room: number, lead = ''): string[] {
  let used = 0;
  const kept = parts.filter((part) => (used += part.length + 2) <= room);
  return kept.length < parts.length ? [...kept, `${lead}… and ${parts.length - kept.length} more, not shown.`] : kept;
}

const list = (items: string[]) =>
  fitted(
    items.map((item) => `- ${item}`),
    ROOM_FOR_LIST,
    '- ',
  ).join('\n');
const section = (heading: string, body: string) => body && `### ${heading}\n\n${body}`;

async function quote(
  { ledger, evidenceOf, task, withoutPaths }: Outgoing,
  citation: Citation,
  most = LINES_SHOWN,
): Promise<string> {
  const evidence = evidenceOf(citation);
  const { lines, step } = citation;
  const wanted = Math.min(most, lines ? lines.end - lines.start + 1 : Infinity);
  const page = await readPage(ledger.blobs, evidence, { firstLine: lines?.start, count: wanted });
  const labels = [...evidenceLabels(evidence, task), ...(step ? [step] : [])].map(brief);
  const caption = [code(shorten(evidence.title, 200)), ...labels].filter(Boolean).join(' · ');
  return `${caption}\n\n${codeBlock(page.lines.map((line) => shorten(withoutPaths(line), 200)))}`;
}

/** Lines that stand together, such as a test's output or two expectations, keep their shape. */
function paragraphs(text: string): string[] {
  return text.split(/\n\s*\n/).map((part) => (part.trim().includes('\n') ? codeBlock(splitLines(part)) : prose(part)));
}

async function findingText(out: Outgoing, finding: Finding): Promise<string> {
  const { id, severity, title, detail, challenge, duplicates } = finding;
  const { place, facts, decision, steps, reproduction } = findingView(finding, out.task);
  const quoted = steps.length ? steps.slice(0, 10) : finding.citations.slice(0, QUOTES_SHOWN);
  const parts = [
    `#### ${capitalise(severity)}: ${brief(title)}`,
    dotted(id, place && code(place), ...facts.map(brief), decision && brief(decision)),
    ...paragraphs(shorten(detail, 2000)),
    ...(await Promise.all(quoted.map((citation) => quote(out, citation)))),
    ...duplicates.map((other) => `In the words of ${brief(other.lens)}: ${brief(other.title)}`),
    challenge && `Challenger: **${challenge.outcome}**. ${brief(challenge.reason)}`,
    challenge?.reproduction && `The test: ${brief(challenge.reproduction.summary)}`,
    reproduction && (await quote(out, reproduction.test, TEST_LINES_SHOWN)),
    reproduction?.failure && (await quote(out, reproduction.failure)),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function foldedText(finding: Finding, task: Task): string {
  const { id, severity, title, status } = finding;
  const { place, decision } = findingView(finding, task);
  const why = {
    dismissed: [decision],
    mended: [`mended by task ${finding.mendedBy}`],
    open: ['unsupported', decision],
  }[status];
  return dotted(
    `${id} ${capitalise(severity)}: ${brief(title)}`,
    place && code(place),
    ...why.map((text) => text && brief(text)),
  );
}

function resolvedTexts(out: Outgoing): string[] {
  const { comparison, earlierRounds } = out.task;
  const resolved = new Set(
    comparison?.fates.flatMap(({ finding, outcome }) => (outcome === 'resolved' ? finding : [])),
  );
  const findings = earlierRounds.find(({ round }) => round === comparison?.round)?.findings ?? [];
  return discreetFindings(out, findings)
    .filter(({ id }) => resolved.has(id))
    .map(({ id, severity, title }) => `${id} ${capitalise(severity)}: ${brief(title)}`);
}

function checkTexts({ report }: Task): string[] {
  return (report?.results ?? []).map(({ command, status, counts, unusable }) => {
    const tally = counts ? ` (${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped)` : '';
    return `${code(shorten(command, 200))}: ${status}${tally}${unusable ? `. ${brief(unusable)}` : ''}`;
  });
}

/** What a person must read for themselves comes first, in case the list is cut. */
function hunkTexts({ task, hides }: Outgoing): string[] {
  const marks = hunkMarks(task).filter(({ path, hasBehaviour }) => hasBehaviour && !hides(path));
  return marks
    .toSorted((a, b) => Number(b.tone === 'warning') - Number(a.tone === 'warning'))
    .map((mark) => {
      const survivors = mark.survivors.map(({ line, after }) => `No test notices line ${line} as ${code(after)}.`);
      const logs = mark.evidence.length > 0 && `(${mark.evidence.join(', ')})`;
      const parts = [
        `${code(`${displayPath(mark.path)}:${mark.line}`)}: **${mark.label}.**`,
        brief(mark.note),
        unrunText(mark),
        ...survivors,
        logs,
      ];
      return parts.filter(Boolean).join(' ');
    });
}

function lensTexts({ task: { lenses }, hides }: Outgoing): string[] {
  const states = (['done', 'incomplete', 'skipped'] as const).flatMap((status) => {
    const ids = lenses.filter((lens) => lens.status === status).map(({ id }) => id);
    return ids.length ? `${capitalise(status)}: ${prose(nameSome(ids, 30))}` : [];
  });
  const gaps = lenses.flatMap(({ id, status, gaps: unread }) =>
    (status === 'done' ? unread : [])
      .filter(({ path }) => !hides(path))
      .map(({ path, reason }) => `${prose(id)} did not inspect ${code(displayPath(path))}: ${brief(reason)}`),
  );
  return [...states, ...gaps];
}

function peopleTexts({ task, hides }: Outgoing): string[] {
  const comments = task.comments
    .filter(({ at }) => !at || !hides(at.path))
    .map((comment) => {
      const { by, text, at, finding } = comment;
      const place = at ? code(commentPlace(comment, task)!) : finding;
      return `${brief(by)}${place ? ` on ${place}` : ''}: ${brief(text)}`;
    });
  const decisions = decisionTexts(task).map(brief);
  const attached = attestationsOf(task).map(
    ({ by, title }) => `${brief(by)} attached, on their own word: ${brief(title)}`,
  );
  return [...decisions, ...comments, ...attached];
}

function factsOf({ id, round, files, auditReport, sandbox, replay, resultTree, bundle }: Task): string {
  const facts = [
    auditReport
      ? `${auditReport.covered} of ${count(auditReport.files, 'file')} covered`
      : `${count(files.length, 'file')} changed`,
    sandbox && (sandbox.sandboxed ? 'Sandboxed' : '**Not sandboxed**'),
    replay && '**Replay: the model was scripted**',
    `task ${code(id)}${round > 1 ? `, round ${round}` : ''}`,
    resultTree && `tree ${code((bundle?.resultTree ?? resultTree).slice(0, 12))}`,
  ];
  return facts.filter(Boolean).join(' · ');
}

/** A summary for a pull request. It leaves out the implementer's claim, which is not evidence. */
export async function markdownOf(out: Outgoing): Promise<string> {
  const { task } = out;
  const findings = discreetFindings(out);
  const standing: string[] = [];
  for (const finding of findings.filter(isStanding)) standing.push(await findingText(out, finding));
  const parts = [
    `## Countersign: ${capitalise(task.verdict!)}${task.stale ? ', stale' : ''}`,
    `Goal: ${brief(task.brief.goal)}`,
    task.report && `Proof: **${proofText(task)}**. ${brief(proofSummary(task))}`,
    factsOf(task),
    list([...cautionsOf(task), ...reasonsOf(task)].map((text) => brief(out.withoutPaths(text)))),
    section('Findings', fitted(standing, ROOM_FOR_FINDINGS).join('\n\n')),
    section(
      'Dismissed or unsupported',
      list(findings.filter((finding) => !isStanding(finding)).map((finding) => foldedText(finding, task))),
    ),
    section(`Resolved since round ${task.comparison?.round}`, list(resolvedTexts(out))),
    section('Hunks', list(hunkTexts(out))),
    section('Checks', list(checkTexts(task))),
    section('Lenses', list(lensTexts(out))),
    section('Decisions and comments', list(peopleTexts(out))),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
