import type { AgentExit } from '../record/agent.ts';
import type { Failure } from '../record/failure.ts';

export interface AgentEnd {
  exit: AgentExit;
  message: string;
  /** What made it fail, where the person can do something about it. */
  failure?: Failure;
}

/** Thrown from any depth to end the agent. */
export class AgentEnded extends Error {
  readonly exit: AgentExit;

  constructor(exit: AgentExit, message: string) {
    super(message);
    this.exit = exit;
  }
}
