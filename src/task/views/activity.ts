import { estimateText, formatUsd, totalTokens } from '../../record/budget.ts';
import type { Entry, Event } from '../../record/event.ts';
import { displayPath } from '../../record/path.ts';
import { count, nameSome } from '../../record/text.ts';
import type { TaskRecord } from '../../record/task.ts';
import { kindOf } from '../actions.ts';
import { decisionView } from './task.ts';
import { TESTER } from '../../record/independent-test.ts';

export interface Activity {
  seq: number;
  at: string;
  /** An agent's id, a person, or `harness`. */
  who: string;
  text: string;
  /** It belongs in the record, and would only crowd a live view. */
  minor: boolean;
  /** An agent's own words, which nothing has verified. */
  claimed: boolean;
}

const STAGES = {
  preparing: 'Preparing',
  implementing: 'Implementing',
  checking: 'Running the checks',
  reviewing: 'Reviewing',
};
const ANSWERS = {
  once: 'Said yes',
  task: 'Said yes for this task',
  always: 'Said yes for this workspace',
  deny: 'Said no',
};

/** A task's timeline, in words. Events that say nothing to a person are left out. */
export function activityOf(entries: readonly Entry[], task: TaskRecord, after = 0, upTo?: number): Activity[] {
  const opened = task.bundle ? (entries.find(({ event }) => event.type === 'round-ended')?.seq ?? 0) : 0;
  return entries.slice(after, upTo).flatMap(({ seq, at, event }) => {
    // The events that rebuild a bundle's round did not happen here, or now.
    const text = seq > 1 && seq <= opened ? undefined : describe(event, task);
    return text
      ? [{ seq, at, who: actorOf(event), text, minor: isMinor(event), claimed: event.type === 'agent-said' }]
      : [];
  });
}

function isMinor(event: Event): boolean {
  if (event.type === 'work-claimed' || (event.type === 'tool-called' && event.tool === 'post')) return true;
  if (event.type === 'lens-ended' && event.work) return false;
  if (event.type === 'lens-ended') return event.opened === undefined && !event.findings.length && !event.incomplete;
  return (
    event.type === 'model-used' ||
    event.type === 'hunks-chosen' ||
    event.type === 'files-viewed' ||
    (event.type === 'tool-called' && event.tool === 'report')
  );
}

function actorOf(event: Event): string {
  if ('agent' in event && event.agent) return event.agent;
  if ('by' in event && event.by) return event.by;
  if (event.type === 'agent-started') return event.profile.id;
  if (event.type === 'lens-ended') return event.work ? `${event.lens}:${event.work}` : event.lens;
  if (event.type === 'proposed') return event.proposal.lens;
  if (event.type === 'asked') return event.question.asker;
  if (event.type === 'finding-decided') return event.decided.by;
  if (event.type === 'challenged') return 'challenger';
  if (event.type === 'test-written' || event.type === 'test-tried') return TESTER;
  if (event.type === 'commented') return event.comment.by;
  if (event.type === 'lens-answered') return event.exchange.by;
  return event.type === 'created' ? event.owner : 'harness';
}

const because = (reason: string | null) => (reason ? `: ${reason}` : '');

function describe(event: Event, task: TaskRecord): string | undefined {
  switch (event.type) {
    case 'created':
      if (event.bundle) {
        const { task: id, exportedBy, exportedAt, verdict, decisions = [] } = event.bundle;
        return [
          `Opened the bundle of task ${id}, exported by ${exportedBy} at ${exportedAt}`,
          `There it was ${verdict}`,
          ...decisions,
        ].join('. ');
      }
      return `Started ${kindOf(event)}${event.replay ? ' (Replay)' : ''}: ${event.brief.goal}`;
    case 'round-started': {
      if (!event.sandbox) return 'Recorded the change, with no check.';
      const checks = event.checks.map(({ run }) => run).join(', ') || 'none';
      const sandbox = event.sandbox.sandboxed ? 'Sandboxed.' : `Not sandboxed. ${event.sandbox.reason}`;
      const leftOut = event.leftOut.length
        ? ` Left out: ${nameSome(event.leftOut.map(({ path, reason }) => `${displayPath(path)} (${reason})`))}.`
        : '';
      return `${event.origin === 'start' ? '' : `New round (${event.origin}). `}Checks: ${checks}. ${sandbox}${leftOut}`;
    }
    case 'stage-entered':
      return STAGES[event.stage];
    case 'progressed':
    case 'agent-said':
      return event.text;
    case 'agent-started':
      return `Started${event.profile.model ? ` on ${event.profile.model}` : ''}`;
    case 'model-used':
      return `${count(totalTokens(event.usage), 'token')}, ${formatUsd(event.usd)}`;
    case 'tool-called':
      return `${event.tool} ${event.summary}`.trim();
    case 'tool-returned':
      return event.outcome === 'failed' && event.tool !== 'shell' ? `${event.tool} failed` : undefined;
    case 'command-ran':
      return event.exitCode === null
        ? 'The command ended with no exit status'
        : `The command exited with ${event.exitCode}`;
    case 'denied':
      return `Denied ${event.action}: ${event.rule}`;
    case 'effect-noted':
      return `Cannot be undone: ${event.effect.detail}`;
    case 'agent-ended':
      return event.exit === 'finished' ? undefined : event.message;
    case 'asked':
      return `Asks: ${event.question.action}`;
    case 'answered':
      return ANSWERS[event.answer.choice] + because(event.answer.text);
    case 'settled':
      return `${event.answer.choice === 'deny' ? 'Did not approve' : 'Approved'} ${event.action}`;
    case 'failures-marked':
      return `Marked ${nameSome(event.marks.map(({ test }) => test))} as known to fail${because(event.marks[0]?.reason ?? '')}`;
    case 'scope-widened':
      return `The scope now includes ${event.patterns.join(', ')}`;
    case 'budget-changed':
      return `New budget: ${Object.entries(event.budget)
        .map(([key, limit]) => `${key} ${limit}`)
        .join(', ')}${event.override ? `, overriding the policy: ${event.override.reason}` : ''}`;
    case 'stop-requested':
      return 'Asked to stop';
    case 'frozen':
      if (event.change.baseTree === event.change.resultTree) return undefined;
      return `Froze the change: ${count(event.change.files.length, 'file')}`;
    case 'checked':
      return event.report.summary;
    case 'lens-ended':
      return event.incomplete === null ? count(event.findings.length, 'finding') : `Incomplete: ${event.incomplete}`;
    case 'round-ended':
      return event.problem ? `The round ended early (${event.problem.code})` : undefined;
    case 'finding-decided':
      return `Marked ${event.finding} as ${event.decided.decision}${because(event.decided.reason)}`;
    case 'accepted':
    case 'rejected':
    case 'reopened':
    case 'rolled-back':
    case 'rollback-undone': {
      const { verb, qualifier } = decisionView(event, task.kind);
      return verb + qualifier;
    }
    case 'round-chosen':
      return `Went back to the result of round ${event.round}`;
    case 'turn-returned':
      return `Sent the agent back:\n${event.text}`;
    case 'older-files-found':
    case 'work-seen':
      return undefined;
    case 'findings-mended':
      return `Task ${event.task} now mends ${count(event.findings.length, 'finding')}.`;
    case 'files-viewed':
      return `Marked ${count(event.files.length, 'file')} as ${event.viewed ? '' : 'not '}viewed.`;
    case 'hunks-chosen':
      return event.excluded.length > 0
        ? `Left out ${nameSome(event.excluded)}`
        : `Took ${nameSome(event.included)} back in`;
    case 'models-changed':
      return 'Chose other models';
    case 'incident-marked':
      return `Marked as an incident: ${event.reason}`;
    case 'cleaned-up':
      return 'Clean-up freed its change';
    case 'files-freed':
      return `Clean-up freed its old version of ${nameSome(event.paths.map(displayPath))}`;
    case 'taken-over':
      return 'Took over the findings that were sent back';
    case 'noted':
      return `Told the implementer: ${event.text}`;
    case 'lenses-chosen': {
      const { estimate, lenses } = event;
      const ids = lenses.filter(({ usesModel, skipped }) => usesModel && !skipped).map(({ id }) => id);
      const price = estimate && estimate.usd !== 0 ? ` ${estimateText(estimate)}` : '';
      return estimate && `Model lenses: ${ids.join(', ')}.${price}`;
    }
    case 'test-written':
      return event.written.test ? `Wrote ${displayPath(event.written.test.path)}, which fails on the base` : undefined;
    case 'test-tried':
      return event.independentTest.summary;
    case 'challenged':
      return `${event.finding} is ${event.challenge.outcome}${because(event.challenge.reason)}`;
    case 'rounds-compared': {
      const { fates, round } = event.comparison;
      const resolved = fates.filter(({ outcome }) => outcome === 'resolved').length;
      return fates.length ? `Resolved ${resolved} of ${count(fates.length, 'finding')} of round ${round}` : undefined;
    }
    case 'review-retried':
      return `Retried ${event.lenses.join(', ') || 'the challenger'}`;
    case 'finding-queued':
      return event.queued ? `Marked ${event.finding} to be sent back` : `Took the mark off ${event.finding}`;
    case 'lens-answered':
      return `Asked about ${event.finding}: ${event.exchange.question}`;
    case 'commented':
      return `Commented: ${event.comment.text}`;
    case 'comment-withdrawn':
      return `Withdrew the comment ${event.comment}`;
    case 'sent-back':
      return `Sent ${[...event.findings, ...event.comments].join(', ') || 'the change'} back, in task ${event.task}${because(event.note ?? null)}`;
    case 'evidence-stored':
      return event.evidence.kind === 'attestation'
        ? `${event.evidence.by} attached ${event.evidence.title}`
        : undefined;
    case 'mapped': {
      const { files, entries, sinks } = event.map;
      const earlier = event.earlier ? `. Building on audit ${event.earlier.task}` : '';
      return `Mapped ${count(files.length, 'file')}, ${count(entries, 'entry point')} and ${count(sinks, 'sink')}${earlier}`;
    }
    case 'work-queued':
      return event.joined && event.work.length ? `Joined ${count(event.work.length, 'candidate flow')}` : undefined;
    case 'work-claimed':
      return `Claimed ${event.work}`;
    case 'work-released':
      return event.again ? `Lost its claim, and ${event.work} is queued again` : undefined;
    case 'proposed':
      return `Proposes ${count(new Set(event.proposal.reads.flatMap(({ paths }) => paths)).size, 'file')}`;
    case 'planned':
      return `${event.by ? 'Edited the plan' : 'Planned'}: ${count(event.plan.files.length, 'file')} to read. ${estimateText(event.plan.estimate)}`;
    case 'facts-posted':
      return `Posted ${count(event.facts.length, 'fact')}${event.refused.length ? `. Refused: ${nameSome(event.refused, 3)}` : ''}`;
    case 'plan-approved':
    case 'claimed':
      return undefined;
  }
}
