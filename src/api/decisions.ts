/** What a person decides about a task, or adds to it. */
import * as z from 'zod';
import { PlanEdit } from '../record/audit.ts';
import { CommentPlace } from '../record/follow-up.ts';
import { Answer } from '../record/question.ts';
import { editPlan } from '../supervisor/audit/plan.ts';
import { accept, prepareAccept, previewAccept } from '../supervisor/decisions/accept.ts';
import { chooseRound, reject, reopen } from '../supervisor/decisions/decide.ts';
import { markIncident } from '../supervisor/decisions/incident.ts';
import * as remarks from '../supervisor/decisions/remarks.ts';
import { previewRollback, rollback } from '../supervisor/decisions/rollback.ts';
import { markKnown } from '../supervisor/local/edit.ts';
import { command } from './command.ts';
import { continuation, flag, id, names, part, resolutions, text } from './inputs.ts';
import { RepoPath } from '../record/path.ts';
import { reportToAudit } from '../supervisor/audit/mended.ts';

const target = { ...continuation, ...part, all: flag, tree: text.optional(), branch: text.optional() };
const findings = { id, findings: names.min(1), reason: text.optional() };

export const DECISIONS = {
  /** For a front end that shows progress: starts the round that `accept` would otherwise run first, if it needs one. */
  prepareAccept: command('person', target, prepareAccept),
  accept: command('person', { ...target, resolutions }, async (repo, input) =>
    reportToAudit(repo, await accept(repo, input)),
  ),
  previewAccept: command('anyone', { id, ...part, all: flag, tree: target.tree, resolutions }, previewAccept),
  rollback: command('person', { id, ...part, resolutions }, async (repo, input) =>
    reportToAudit(repo, await rollback(repo, input)),
  ),
  previewRollback: command('anyone', { id, ...part, resolutions }, previewRollback),
  reject: command('person', { id, reason: text.optional() }, (repo, input) => reject(repo, input.id, input.reason)),
  reopen: command('person', { id }, (repo, input) => reopen(repo, input.id)),
  chooseRound: command('person', { id, round: z.int() }, (repo, input) => chooseRound(repo, input.id, input.round)),
  selectHunks: command('person', { id, ...part, chosen: z.boolean() }, remarks.selectHunks),
  markViewed: command('person', { id, files: z.array(RepoPath), viewed: z.boolean() }, remarks.markViewed),
  dismiss: command('person', findings, (repo, input) => remarks.decideFindings(repo, 'dismissed', input)),
  confirm: command('person', findings, (repo, input) => remarks.decideFindings(repo, 'confirmed', input)),
  /** Marks a finding to go with the next send-back, or takes the mark off. */
  queueFinding: command('person', { id, finding: text, queued: z.boolean() }, (repo, input) =>
    remarks.queueFinding(repo, input.id, input.finding, input.queued),
  ),
  comment: command('person', { id, text, ...CommentPlace.shape }, (repo, input) =>
    remarks.comment(repo, input.id, input.text, input),
  ),
  withdrawComment: command('person', { id, comment: text }, (repo, input) =>
    remarks.withdrawComment(repo, input.id, input.comment),
  ),
  attest: command(
    'person',
    { id, text: text.optional(), file: text.optional(), request: text.optional() },
    (repo, input) => remarks.attest(repo, input.id, input),
  ),
  markKnown: command('person', { id, tests: names.default([]), reason: text }, (repo, input) =>
    markKnown(repo, input.id, input.tests, input.reason),
  ),
  markIncident: command('person', { id, reason: text }, (repo, input) => markIncident(repo, input.id, input.reason)),
  note: command('person', { id, text }, (repo, input) => remarks.note(repo, input.id, input.text)),
  answer: command('person', { id, question: text.optional(), ...Answer.shape }, remarks.answer),
  editPlan: command('person', { id, ...PlanEdit.shape }, (repo, { id: task, ...edit }) => editPlan(repo, task, edit)),
  stop: command('person', { id }, (repo, input) => remarks.stop(repo, input.id)),
};
