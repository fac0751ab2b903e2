import { readFile } from 'node:fs/promises';
import { uniqBy } from 'es-toolkit';
import * as vscode from 'vscode';
import type { TreeId } from '../../record/change.ts';
import { type Finding, isStanding, type Severity } from '../../record/finding.ts';
import type { TaskAddress, TaskView } from '../../task/panel/actions.ts';
import { isRunning } from '../../record/task.ts';
import { shorten, splitLines } from '../../record/text.ts';
import { checkoutUri } from '../checkout-paths.ts';
import { coalesce } from '../coalesce.ts';
import type { Repositories } from '../repositories.ts';
import { keyOf } from '../task-view.ts';
import type { TaskList } from './task-list.ts';

const { Error: ERROR, Warning, Information } = vscode.DiagnosticSeverity;
const LEVELS: Record<Severity, vscode.DiagnosticSeverity> = {
  high: ERROR,
  medium: Warning,
  low: Information,
  info: Information,
};

/** An open finding on code that is in the checkout, with the text of its line. */
interface LeftOpen {
  address: TaskAddress;
  finding: Finding;
  uri: vscode.Uri;
  /** Undefined for a finding on a whole file. */
  text: string | undefined;
  /** The file without the change. While the checkout still has that, the change is only on some branch. */
  before: string | undefined;
}

/** Accepted changes, and in each repository the newest turn or review of the person's own files, while it is undecided. */
function inCheckout(views: TaskView[]): TaskView[] {
  const own = views.filter(({ task }) => task.turn ?? (task.source !== null && task.source.head === undefined));
  const mending = uniqBy(own, ({ address }) => address.root).filter(
    ({ task }) => task.state === 'awaiting-decision' || isRunning(task),
  );
  return [...mending, ...views.filter(({ task }) => task.state === 'accepted')].filter(({ task }) => !task.cleanedUp);
}

/** Shows open findings in Problems, each for as long as its line is in the checkout. */
export function showProblems(repositories: Repositories, tasks: TaskList): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection('countersign');
  let listed = '';
  let leftOpen: LeftOpen[] = [];
  const placed = new Map<vscode.Diagnostic, LeftOpen>();

  const place = coalesce(async () => {
    const entries: [vscode.Uri, vscode.Diagnostic[]][] = [];
    const files = new Map<string, string[] | undefined>();
    placed.clear();
    for (const one of leftOpen) {
      if (!files.has(one.uri.fsPath)) files.set(one.uri.fsPath, await currentLines(one.uri));
      const diagnostic = diagnosticOf(one, files.get(one.uri.fsPath));
      if (!diagnostic) continue;
      placed.set(diagnostic, one);
      entries.push([one.uri, [diagnostic]]);
    }
    collection.clear();
    collection.set(entries);
  });

  const gather = coalesce(async () => {
    const views = inCheckout(tasks.views);
    const signature = views.map(({ address, task }) => `${keyOf(address)}:${task.events}`).join();
    if (signature === listed) return;
    listed = signature;
    leftOpen = (await Promise.all(views.map((view) => leftOpenIn(repositories, view)))).flat();
    place();
  });

  const follow = ({ fsPath }: vscode.Uri) => leftOpen.some(({ uri }) => uri.fsPath === fsPath) && place();
  const provideCodeActions: vscode.CodeActionProvider['provideCodeActions'] = (_document, _range, { diagnostics }) =>
    diagnostics.flatMap((diagnostic) => {
      const one = placed.get(diagnostic);
      return one ? quickFixes(one) : [];
    });
  return vscode.Disposable.from(
    collection,
    tasks.onDidChange(gather),
    vscode.workspace.onDidChangeTextDocument(({ document }) => follow(document.uri)),
    vscode.workspace.onDidOpenTextDocument(({ uri }) => follow(uri)),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => follow(uri)),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, { provideCodeActions }),
  );
}

async function leftOpenIn(repositories: Repositories, { address, task: now }: TaskView): Promise<LeftOpen[]> {
  // The person goes on mending while it is checked again.
  const task = isRunning(now) ? now.earlierRounds.at(-1) : now;
  if (!task) return [];
  const api = await repositories.at(address.root);
  const standing = task.findings.filter(isStanding);
  const found: LeftOpen[] = [];
  for (const path of new Set(standing.flatMap((finding) => finding.path ?? []))) {
    const linesIn = async (tree: TreeId) => splitLines((await api.readText({ tree, path })) ?? '');
    const lines = await linesIn(task.resultTree!);
    const changed = task.files.some((file) => file.path === path && file.additions + file.deletions > 0);
    const before = changed ? (await linesIn(task.baseTree!)).join('\n') : undefined;
    for (const finding of standing.filter((one) => one.path === path)) {
      const text = finding.line ? lines[Math.min(finding.line, lines.length) - 1] : undefined;
      found.push({ address, finding, uri: checkoutUri(address.root, path), text, before });
    }
  }
  return found;
}

async function currentLines(uri: vscode.Uri): Promise<string[] | undefined> {
  const open = vscode.workspace.textDocuments.find((document) => document.uri.toString() === uri.toString());
  return open ? splitLines(open.getText()) : readFile(uri.fsPath, 'utf8').then(splitLines, () => undefined);
}

/** It stands on the nearest line that still reads the same. */
function diagnosticOf({ finding, text, before }: LeftOpen, lines: string[] | undefined): vscode.Diagnostic | undefined {
  if (!lines || lines.join('\n') === before) return undefined;
  const was = (finding.line ?? 1) - 1;
  const same = text === undefined ? [0] : lines.flatMap((line, index) => (line.trim() === text.trim() ? [index] : []));
  const [at] = same.sort((a, b) => Math.abs(a - was) - Math.abs(b - was));
  if (at === undefined) return undefined;
  const line = lines[at] ?? '';
  const range = new vscode.Range(at, line.length - line.trimStart().length, at, line.length);
  const diagnostic = new vscode.Diagnostic(range, finding.title, LEVELS[finding.severity]);
  return Object.assign(diagnostic, { source: 'Countersign', code: finding.lenses.join(', ') });
}

function quickFixes({ address, finding }: LeftOpen): vscode.CodeAction[] {
  const name = `“${shorten(finding.title.replaceAll('`', ''), 50)}”`;
  const offers = { showEvidence: `Show the Evidence for ${name}`, dismissFinding: `Dismiss ${name}…` };
  return Object.entries(offers).map(([command, title]) => ({
    title,
    kind: vscode.CodeActionKind.QuickFix,
    command: { title, command: `countersign.${command}`, arguments: [{ address, finding: finding.id }] },
  }));
}
