import { readPage } from '../../evidence/cite/pages.ts';
import { type Citation, type Finding, isStanding, stepsOf } from '../../record/finding.ts';
import { displayPath } from '../../record/path.ts';
import { proofText } from '../../record/proof.ts';
import type { Task } from '../../record/task.ts';
import { count, nameSome, shorten } from '../../record/text.ts';
import { code, codeBlock, prose } from './markdown-text.ts';
import { attestationsOf, discreetFindings, type Outgoing } from './outgoing.ts';

/** A pull request's comment holds 65,536 characters. The findings get these, and each other section is cut short. */
const ROOM_FOR_FINDINGS = 35_000;
const ROOM_FOR_LIST = 4000;
const QUOTES_SHOWN = 3;
const LINES_SHOWN = 10;
const TEST_LINES_SHOWN = 30;

const capital = (word: string) => word[0]!.toUpperCase() + word.slice(1);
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

function placeOf({ path, line }: { path: string | null; line: number | null }): string | false {
  return path !== null && code(displayPath(path) + (line === null ? '' : `:${line}`));
}

async function quote({ ledger, evidenceOf }: Outgoing, citation: Citation, most = LINES_SHOWN): Promise<string> {
  const evidence = evidenceOf(citation);
  const { lines, step } = citation;
  const wanted = Math.min(most, lines ? lines.end - lines.start + 1 : Infinity);
  const page = await readPage(ledger.blobs, evidence, { firstLine: lines?.start, count: wanted });
  const labels = [
    evidence.kind === 'code' && evidence.side === 'base' && 'before the change',
    evidence.kind === 'attestation' && `on the word of ${brief(evidence.by)}`,
    evidence.elsewhere && 'made elsewhere',
    evidence.stale && 'stale',
    step && brief(step),
  ];
  const caption = [code(shorten(evidence.title, 200)), ...labels].filter(Boolean).join(' · ');
  return `${caption}\n\n${codeBlock(page.lines.map((line) => shorten(line, 200)))}`;
}

/** The test that reproduces a finding, and its failure. */
function proofOf(challenge: Finding['challenge']): Citation[] {
  if (!challenge?.reproduction?.holds) return [];
  const { test, runs } = challenge.reproduction;
  const failure = runs.find(({ side, log }) => side === 'result' && log.lines)?.log;
  return [{ evidence: test, lines: null }, ...(failure ? [failure] : [])];
}

async function findingText(out: Outgoing, finding: Finding): Promise<string> {
  const { id, severity, title, detail, lenses, grade, challenge, duplicates, decided } = finding;
  const steps = stepsOf(finding);
  const quoted = steps.length ? steps.slice(0, 10) : finding.citations.slice(0, QUOTES_SHOWN);
  const facts = [id, placeOf(finding), prose(lenses.join(', ')), grade, decided && `confirmed by ${brief(decided.by)}`];
  const parts = [
    `#### ${capital(severity)}: ${brief(title)}`,
    facts.filter(Boolean).join(' · '),
    prose(shorten(detail, 2000)),
    ...(await Promise.all(quoted.map((citation) => quote(out, citation)))),
    ...duplicates.map((other) => `In the words of ${brief(other.lens)}: ${brief(other.title)}`),
    challenge && `Challenger: **${challenge.outcome}**. ${brief(challenge.reason)}`,
    challenge?.reproduction && `Its test: ${brief(challenge.reproduction.summary)}`,
    ...(await Promise.all(
      proofOf(challenge).map((citation) => quote(out, citation, citation.lines ? LINES_SHOWN : TEST_LINES_SHOWN)),
    )),
  ];
  return parts.filter(Boolean).join('\n\n');
}

function foldedText(finding: Finding): string {
  const { id, severity, title, decided, status } = finding;
  const why = status === 'dismissed' ? `dismissed by ${brief(decided!.by)}: ${brief(decided!.reason)}` : 'unsupported';
  return [`${id} ${capital(severity)}: ${brief(title)}`, placeOf(finding), why].filter(Boolean).join(' · ');
}

function checkTexts({ report }: Task): string[] {
  return (report?.results ?? []).map(({ command, status, counts, unusable }) => {
    const tally = counts ? ` (${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped)` : '';
    return `${code(shorten(command, 200))}: ${status}${tally}${unusable ? `. ${brief(unusable)}` : ''}`;
  });
}

function lensTexts({ task: { lenses }, hides }: Outgoing): string[] {
  const states = (['done', 'incomplete', 'skipped'] as const).flatMap((status) => {
    const ids = lenses.filter((lens) => lens.status === status).map(({ id }) => id);
    return ids.length ? `${capital(status)}: ${prose(nameSome(ids, 30))}` : [];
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
    .map(({ by, text, at, finding }) => {
      const place = at ? placeOf(at) : finding;
      return `${brief(by)}${place ? ` on ${place}` : ''}: ${brief(text)}`;
    });
  const decisions = task.decisions.map((one) => {
    const reason = one.type === 'accepted' ? one.override : one.type === 'rejected' ? one.reason : null;
    const lead = one.type === 'accepted' ? ', overriding the verdict' : '';
    return `${capital(one.type.replace('-', ' '))} by ${brief(one.by)}${reason ? `${lead}: ${brief(reason)}` : ''}`;
  });
  const attached = attestationsOf(task).map(
    ({ by, title }) => `${brief(by)} attached, on their own word: ${brief(title)}`,
  );
  return [...decisions, ...comments, ...attached];
}

function factsOf({ id, files, auditReport, sandbox, replay, resultTree, bundle }: Task): string {
  const facts = [
    auditReport
      ? `${auditReport.covered} of ${count(auditReport.files, 'file')} covered`
      : `${count(files.length, 'file')} changed`,
    sandbox && (sandbox.sandboxed ? 'Sandboxed' : '**Not sandboxed**'),
    replay && '**Replay: the model was scripted**',
    `task ${code(id)}`,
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
    `## Countersign: ${capital(task.verdict!)}`,
    `Goal: ${brief(task.brief.goal)}`,
    task.report && `Proof: **${proofText(task)}**. ${brief(task.report.summary)}`,
    factsOf(task),
    list(task.reasons.map(brief)),
    section('Findings', fitted(standing, ROOM_FOR_FINDINGS).join('\n\n')),
    section('Dismissed or unsupported', list(findings.filter((finding) => !isStanding(finding)).map(foldedText))),
    section('Checks', list(checkTexts(task))),
    section('Lenses', list(lensTexts(out))),
    section('Decisions and comments', list(peopleTexts(out))),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
