import * as vscode from 'vscode';
import type { Citation, Finding, RaisedFinding } from '../../record/finding.ts';
import type { Comment } from '../../record/follow-up.ts';
import { findingView, ratingsText } from '../../task/views/finding.ts';
import { capitalise, dotted, nameOf } from '../../task/views/text.ts';
import type { TaskAddress } from '../../task/panel/actions.ts';
import type { Task } from '../../record/task.ts';
import { shorten } from '../../record/text.ts';
import { mostTelling } from './excerpts.ts';
import { literal } from './markdown.ts';

const LONGEST_TEXT = 2000;

/** A person's own comment knows its record, so that it can be withdrawn. */
type ThreadComment = vscode.Comment & { address?: TaskAddress; comment?: string };

const prose = (text: string) => literal(shorten(text.trim(), LONGEST_TEXT));
const strong = (text: string) => `**${prose(text.replace(/\s+/g, ' '))}**`;

/** The body is never trusted and takes no HTML, so a command link could not run even if one got through. */
function said(who: string, label: string | undefined, ...paragraphs: (string | undefined)[]): vscode.Comment {
  const body = new vscode.MarkdownString(paragraphs.filter(Boolean).join('\n\n'));
  return { author: { name: nameOf(who) }, label, body, mode: vscode.CommentMode.Preview };
}

export function findingLabel({ severity, grade, challenge, decided, queued }: Finding): string {
  const facts = [severity, grade, challenge?.outcome, decided?.decision, queued && 'to send back'];
  return dotted(...facts.map((fact) => fact && capitalise(fact)));
}

export function ownComment(address: TaskAddress, { id, by, text, sent }: Comment): ThreadComment {
  const comment = said(by, sent ? 'sent back' : undefined, prose(text));
  return { ...comment, address, comment: id, contextValue: sent ? undefined : '<withdraw>' };
}

/** Each lens in its own words, then the challenger, then what the person asked and decided. */
export async function findingComments(
  task: Task,
  finding: Finding,
  excerpt: (citation: Citation) => Promise<string>,
): Promise<vscode.Comment[]> {
  const quoted = new Set<string>();
  const quoting = async (citation: Citation | undefined) => {
    const text = citation && (await excerpt(citation));
    if (!text || quoted.has(text)) return undefined;
    quoted.add(text);
    return text;
  };
  const raised = ({ lens, model, title, detail }: RaisedFinding, evidence?: string) =>
    said(lens, model ?? 'rule', strong(title), prose(detail), evidence);
  const { challenge, decided } = finding;
  const unsupported = finding.grade === 'unsupported' ? '*Nothing that it cites could be verified.*' : undefined;
  const quotes = await Promise.all(unsupported ? [] : mostTelling(task, finding).map(quoting));
  const comments = [
    raised(finding, unsupported ?? quotes.filter(Boolean).join('\n\n')),
    ...finding.duplicates.map((duplicate) => raised(duplicate)),
  ];
  if (challenge) {
    const { outcome, reason, reproduction, citations } = challenge;
    const log = findingView(finding, task).reproduction?.failure;
    // The first line names the failure. What follows is a runner's timings and paths, which the panel has.
    const shown = log?.lines ? { ...log, lines: { ...log.lines, end: log.lines.start } } : citations[0];
    const ran = reproduction ? `${strong('The test:')} ${prose(reproduction.summary)}` : undefined;
    comments.push(
      said('challenger', dotted(outcome, ratingsText(challenge)), prose(reason), ran, await quoting(shown)),
    );
  }
  for (const { by, question, answer, citations } of finding.exchanges) {
    comments.push(said(by, 'asked', prose(question)));
    comments.push(said(finding.lens, 'answered', prose(answer), await quoting(citations[0])));
  }
  if (decided) comments.push(said(decided.by, decided.decision, prose(decided.reason || 'No note.')));
  return comments;
}
