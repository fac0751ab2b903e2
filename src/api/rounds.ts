/** The commands that run agents or checks. Those that start a round give its task at once, and `wait` gives its end. */
import { AgentCommand } from '../record/brief.ts';
import { startAudit } from '../supervisor/audit/start.ts';
import { startRerun } from '../supervisor/export/rerun.ts';
import { askLens } from '../supervisor/rounds/ask-lens.ts';
import { addTest, recheck, redo, resume, retry, sendBack } from '../supervisor/rounds/continuations.ts';
import { estimateReview, startFix, startReview } from '../supervisor/rounds/first-round.ts';
import { endOfRound } from '../supervisor/rounds/run.ts';
import { command } from './command.ts';
import { briefs, budget, continuation, flag, id, names, text } from './inputs.ts';

const review = {
  brief: briefs.review,
  base: text.optional(),
  head: text.optional(),
  turn: id.optional(),
  conversation: id.optional(),
};
const note = text.optional();

export const ROUNDS = {
  run: command('person', { brief: briefs.fix, replay: flag }, (repo, { brief, replay = false }) =>
    startFix(repo, brief, replay),
  ),
  review: command('anyone', review, (repo, { brief, ...range }) => startReview(repo, brief, range)),
  estimateReview: command('anyone', review, (repo, { brief, ...range }) => estimateReview(repo, brief, range)),
  audit: command('person', { brief: briefs.audit }, (repo, { brief }) => startAudit(repo, brief)),
  resume: command('person', { ...continuation, note, scope: names.optional(), approvePlan: flag }, resume),
  redo: command('person', continuation, redo),
  recheck: command('person', { ...continuation, merged: flag }, recheck),
  retry: command('person', { ...continuation, lenses: names.optional() }, retry),
  sendBack: command(
    'person',
    {
      ...continuation,
      findings: names.optional(),
      note,
      addTests: flag,
      forTests: flag,
      agent: AgentCommand.optional(),
    },
    sendBack,
  ),
  addTest: command('person', { ...continuation, finding: text.optional() }, addTest),
  rerun: command('person', { id, budget, checks: names.optional() }, startRerun),
  /** The answer is the last of the finding's `exchanges`. */
  askLens: command('person', { id, finding: text, question: text }, (repo, input) =>
    askLens(repo, input.id, input.finding, input.question),
  ),
  wait: command('reading', { id }, (repo, input) => endOfRound(repo, input.id)),
};
