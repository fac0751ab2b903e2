import type { Supervisor } from '../../supervisor/supervisor.ts';
import type { Editor } from '../editor.ts';
import { LeadPanels } from './lead-panels.ts';

let pages: LeadPanels | undefined;

export function showOverview(editor: Editor, supervisor: Supervisor): void {
  (pages ??= new LeadPanels(editor)).open(supervisor.root, 'Tasks');
}
