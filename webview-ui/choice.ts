import type { TaskView } from '../src/record/panel.ts';
import { useKept } from './host.ts';

/** Which hunks the person means to accept. All are chosen until some are unticked. */
export interface Choice {
  total: number;
  chosen: Set<string>;
  set(hunks: string[], chosen: boolean): void;
}

/** Undefined when there is nothing to choose between. A choice does not outlive the tree it was made on. */
export function useChoice({ task, actions }: TaskView): Choice | undefined {
  const [kept, setKept] = useKept('unchosen');
  const all = task.files.flatMap((file) => file.hunks.map(({ id }) => id));
  // Hunks are chosen from the whole work, which a round of chosen hunks does not show.
  const whole = task.kind === 'fix' && task.origin !== 'subset';
  if (!whole || all.length < 2 || !actions.some(({ action }) => action === 'accept')) return undefined;
  const unchosen = new Set(kept?.tree === task.resultTree ? kept.hunks : []);
  return {
    total: all.length,
    chosen: new Set(all.filter((id) => !unchosen.has(id))),
    set(hunks, chosen) {
      const next = chosen ? [...unchosen].filter((id) => !hunks.includes(id)) : [...unchosen, ...hunks];
      setKept({ tree: task.resultTree, hunks: next });
    },
  };
}
