import type { Model } from '../models/model.ts';
import { allowedHosts, judgePath } from '../policy/judge.ts';
import type { Brief } from '../record/brief.ts';
import { displayPath, type RepoPath } from '../record/path.ts';
import type { AgentEnd } from './agent-end.ts';
import { briefText } from './brief-text.ts';
import system from './implementer.md';
import { repositoryInstructions } from './instructions.ts';
import { runAgent } from './loop.ts';
import { followNotes } from './notes.ts';
import type { Session } from './session.ts';
import { browseTools } from './tools/browse.ts';
import { type Escalation, escalateTool } from './tools/escalate.ts';
import { fileTools } from './tools/files.ts';
import { finishTool } from './tools/finish.ts';
import { shellTool } from './tools/shell.ts';
import type { Workbench } from './workbench.ts';

const MOST_FILES_NAMED = 50;

interface Assignment extends Escalation {
  brief: Brief;
  model: Model;
  /** What it should know of earlier rounds. */
  notes: string[];
  addedDependencies(): Promise<string[]>;
}

/** All that an implementer is told of its task. */
export async function openingOf(
  brief: Brief,
  notes: string[],
  workbench: Workbench,
  session: Session,
): Promise<string> {
  const role = 'implementer';
  const hosts = allowedHosts(session.policy, role);
  const checks = workbench.checks.map(({ run, cwd }) => `\`${run}\`${cwd ? ` in ${cwd}` : ''}`);
  const mayRead = (path: RepoPath) => judgePath(session.policy, role, 'read', path).permission === 'allow';
  const files = await workbench.base.files();
  // A weak model guesses at paths before it thinks of listing them, and a strong one is saved a turn.
  const paths = files.length <= MOST_FILES_NAMED ? files.map(({ path }) => path).filter(mayRead) : [];
  return [
    briefText(brief),
    ...(paths.length ? [`The repository's files: ${paths.map(displayPath).join(', ')}`] : []),
    checks.length ? `The harness will run: ${checks.join(', ')}` : 'The harness knows no checks for this project.',
    ...(hosts.length ? [`Commands can reach: ${hosts.join(', ')}`] : []),
    ...notes,
    ...(await repositoryInstructions(workbench.base, mayRead)),
  ].join('\n\n');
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
    shellTool(workbench),
    escalateTool(assignment),
    finishTool(() => assignment.addedDependencies(), missed),
  ];
  const news = await followNotes(session.ledger);
  return runAgent({ id: role, role, model, system, opening, tools, closingTool: 'finish', news }, session);
}
