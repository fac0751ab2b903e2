import type { Model } from '../models/model.ts';
import type { Brief } from '../record/brief.ts';
import type { AgentEnd } from './agent-end.ts';
import system from './implementer.md';
import { runAgent } from './loop.ts';
import { followNotes } from './notes.ts';
import type { Session } from './session.ts';
import { browseTools } from './tools/browse.ts';
import { type Escalation, escalateTool } from './tools/escalate.ts';
import { fileTools } from './tools/files.ts';
import { finishTool } from './tools/finish.ts';
import { openingOf } from './opening.ts';
import { commandTools } from './tools/shell.ts';
import type { Workbench } from './workbench.ts';

interface Assignment extends Escalation {
  brief: Brief;
  model: Model;
  /** What it should know of earlier rounds. */
  notes: string[];
  addedDependencies(): Promise<string[]>;
}

export async function runImplementer(
  assignment: Assignment,
  workbench: Workbench,
  session: Session,
): Promise<AgentEnd> {
  const { brief, model, notes } = assignment;
  const role = 'implementer';
  const opening = await openingOf(brief, notes, workbench, session);
  const missed = new Set<string>();
  const tools = [
    ...browseTools(() => workbench.current(), { sided: false }),
    ...fileTools(workbench.place, workbench.base, missed),
    ...(await commandTools(workbench)),
    escalateTool(assignment),
    finishTool(() => assignment.addedDependencies(), missed),
  ];
  const news = await followNotes(session.ledger);
  return runAgent({ id: role, role, model, system, opening, tools, closingTool: 'finish', news }, session);
}
