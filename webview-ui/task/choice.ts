import { keep, useKept } from '../kept.ts';
import { offers, useTask } from './shown-task.ts';

/** Which hunks the person means to accept. All are chosen until some are unticked. */
export interface Choice {
  unchosen: Set<string>;
  set(hunks: string[], chosen: boolean): void;
}

/** Undefined when there is nothing to choose between. A choice does not outlive the tree it was made on. */
export function useChoice(): Choice | undefined {
  const task = useTask();
  const kept = useKept('unchosen');
  // Hunks are chosen from the whole work, which a round of chosen hunks does not show.
  const whole = task.kind === 'fix' && task.origin !== 'subset';
  if (!whole || task.totals.hunks < 2 || !offers(task, 'accept')) return undefined;
  const unchosen = new Set(kept?.tree === task.resultTree ? kept.hunks : []);
  return {
    unchosen,
    set(hunks, chosen) {
      const next = new Set(unchosen);
      for (const id of hunks) next[chosen ? 'delete' : 'add'](id);
      keep({ unchosen: { tree: task.resultTree, hunks: [...next] } });
    },
  };
}
