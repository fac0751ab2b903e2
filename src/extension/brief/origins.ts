import * as vscode from 'vscode';
import { literalScope } from '../../record/brief.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { nameSome, shorten } from '../../record/text.ts';
import { pathIn } from '../checkout-paths.ts';
import { TEST_PATTERNS } from './draft.ts';

/** What the person pointed at when they asked for a fix. */
export interface Origin {
  uris: vscode.Uri[];
  range?: vscode.Range;
  problem?: vscode.Diagnostic;
}

/** The active editor's selection, or the line that the cursor is on. */
export function selectionOrigin(): Origin | undefined {
  const editor = vscode.window.activeTextEditor;
  return editor && { uris: [editor.document.uri], range: editor.selection };
}

/** The Explorer gives the file that was clicked, and then all that are selected. */
export function explorerOrigin(clicked: unknown, selected: unknown): Origin | undefined {
  const uris = (Array.isArray(selected) && selected.length ? selected : [clicked]).filter(
    (uri) => uri instanceof vscode.Uri,
  );
  return uris.length ? { uris } : undefined;
}

export function linesOf({ start, end }: vscode.Range): string {
  const last = end.character === 0 && end.line > start.line ? end.line : end.line + 1;
  return last > start.line + 1 ? `${start.line + 1}-${last}` : `${last}`;
}

/** A comma would end the pattern when the person edits the scope. */
const patternOf = (path: RepoPath) => literalScope(path).replaceAll(',', '\\,');

/** A problem gives a whole goal. Anything else gives its `opening`, for the person to go on from. */
export function prefill(root: string, { uris, range, problem }: Origin) {
  const paths = uris.flatMap((uri) => pathIn(root, uri) ?? []);
  if (!paths.length || paths.includes('')) return { goal: '', opening: '', scope: [] };
  const where = nameSome(paths.map(displayPath)) + (range ? `:${linesOf(range)}` : '');
  const scope = [...paths.map(patternOf), ...TEST_PATTERNS];
  if (!problem) return { goal: `In ${where}, `, opening: `In ${where}, `, scope };
  const { source, code, message } = problem;
  const rule = [source, typeof code === 'object' ? code.value : code].filter(Boolean).join(' ');
  const goal = `Fix “${shorten(message.replace(/\s+/g, ' '), 1000)}”${rule && ` (${rule})`} at ${where}.`;
  return { goal, opening: '', scope };
}

const MOST_QUICK_FIXES = 3;

/** Offers to delegate each error and warning under the cursor. */
export function provideQuickFixes(): vscode.Disposable {
  const { QuickFix } = vscode.CodeActionKind;
  const provider: vscode.CodeActionProvider = {
    provideCodeActions({ uri }, _range, { diagnostics }) {
      if (!vscode.workspace.isTrusted || !vscode.workspace.getWorkspaceFolder(uri)) return [];
      const problems = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
      return problems.slice(0, MOST_QUICK_FIXES).map((problem) => {
        const which = problems.length > 1 ? `: ${shorten(problem.message.replace(/\s+/g, ' '), 40)}` : '';
        const title = `Delegate a Fix to Countersign${which}`;
        const origin: Origin = { uris: [uri], range: problem.range, problem };
        const command = { title, command: 'countersign.delegateProblem', arguments: [origin] };
        return { title, kind: QuickFix, diagnostics: [problem], command };
      });
    },
  };
  return vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, provider, {
    providedCodeActionKinds: [QuickFix],
  });
}
