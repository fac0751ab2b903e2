import * as vscode from 'vscode';
import type { TaskAddress } from '../../task/panel/actions.ts';
import { roundOf } from '../../task/rounds.ts';
import { detailsOf, type HunkMark, hunkMarks } from '../../task/views/hunks.ts';
import type { TaskList } from '../tasks/task-list.ts';
import { frozenFileAt, rangeOf } from './frozen-files.ts';
import { fenced, literal } from './markdown.ts';

const OPEN = 'countersign.openTask';

/** Each has a shape of its own, and a colour that shows on light and dark themes. */
const SHAPES = {
  needed: '<path d="M4 8.5l3 3 5-7" stroke="#2ea043"/>',
  unneeded: '<circle cx="8" cy="8" r="4" stroke="#bf8700"/>',
  unrun: '<path d="M4.5 4.5l7 7m0-7l-7 7" stroke="#bf8700"/>',
  survivor: '<path d="M8 3.5l4.5 4.5-4.5 4.5L3.5 8z" stroke="#3794ff"/>',
};
type Shape = keyof typeof SHAPES;

function decorationOf(shape: Shape): vscode.TextEditorDecorationType {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke-width="1.8">${SHAPES[shape]}</svg>`;
  return vscode.window.createTextEditorDecorationType({
    gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`),
    gutterIconSize: 'contain',
    after: { color: new vscode.ThemeColor('editorCodeLens.foreground'), fontStyle: 'italic', margin: '0 0 0 3ch' },
  });
}

function hover(text: string, { root, id }: TaskAddress, log: string | undefined): vscode.MarkdownString {
  const link = log
    ? `\n\n[Show the run](command:${OPEN}?${encodeURIComponent(JSON.stringify([{ root, id, log }])).replace(/[()]/g, (one) => `%${one.charCodeAt(0).toString(16)}`)})`
    : '';
  return Object.assign(new vscode.MarkdownString(text + link), { isTrusted: { enabledCommands: [OPEN] } });
}

/** One mark a line. What is known of the line itself comes before what is known of its hunk. */
function marksOn(mark: HunkMark, address: TaskAddress) {
  const byLine = new Map<number, { shape: Shape; text: string; hoverMessage: vscode.MarkdownString }>();
  const { line, needed, label, evidence, unrun, survivors } = mark;
  const whole = `**${label}.** ${literal(detailsOf(mark).join('\n'))}`;
  if (needed !== null)
    byLine.set(line, {
      shape: needed ? 'needed' : 'unneeded',
      text: label.toLowerCase(),
      hoverMessage: hover(whole, address, evidence[0]),
    });
  for (const one of survivors) {
    const text = `No test notices this line as:\n${fenced(one.after)}${one.line === line ? `\n\n${whole}` : ''}`;
    byLine.set(one.line, {
      shape: 'survivor',
      text: 'a mutant survives',
      hoverMessage: hover(text, address, one.evidence),
    });
  }
  for (const one of unrun ?? [])
    byLine.set(one, {
      shape: 'unrun',
      text: 'never ran',
      hoverMessage: hover('No test ran this line.', address, evidence.at(-1)),
    });
  return [...byLine].map(([at, look]) => ({ at, ...look }));
}

/** Shows in the gutter of a task's diff what the tests need, and what they never ran. */
export function showTestMarks(tasks: TaskList): vscode.Disposable {
  const types = (Object.keys(SHAPES) as Shape[]).map((shape) => ({ shape, type: decorationOf(shape) }));
  function draw(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const file = frozenFileAt(editor.document.uri);
      const task = file?.side === 'result' && tasks.at(file.address)?.task;
      if (!task) continue;
      const marks = hunkMarks(roundOf(task, file.round))
        .filter(({ path }) => path === file.path)
        .flatMap((mark) => marksOn(mark, file.address));
      for (const { shape, type } of types) {
        const options = marks
          .filter((one) => one.shape === shape)
          .map(({ at, text, hoverMessage }) => ({
            range: editor.document.validateRange(
              rangeOf({ line: at }).with({ end: new vscode.Position(at - 1, Number.MAX_SAFE_INTEGER) }),
            ),
            hoverMessage,
            renderOptions: { after: { contentText: text } },
          }));
        editor.setDecorations(type, options);
      }
    }
  }
  return vscode.Disposable.from(
    ...types.map(({ type }) => type),
    tasks.onDidChange(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
