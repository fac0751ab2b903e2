import { stripVTControlCharacters } from 'node:util';
import type { FileDiff, TreeId } from '../../record/change.ts';
import { PAGE_SIZE, type PanelQuery, type PanelReplies } from '../../record/panel.ts';
import { shorten } from '../../record/text.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';

const LONGEST_LINE = 2000;
const MOST_DIFF_LINES = 3000;

type Query<Kind> = Extract<PanelQuery, { kind: Kind }>;

/** Answers one panel's queries, each with a message of bounded size. */
export class PanelQueries {
  private readonly id: string;
  /** The panel asks file by file, and the diff is computed for the whole change. */
  private diffs: { tree: TreeId; files: Promise<FileDiff[]> } | undefined;

  constructor(id: string) {
    this.id = id;
  }

  answer(supervisor: Supervisor, query: PanelQuery): Promise<PanelReplies[PanelQuery['kind']]> {
    if (query.kind === 'evidence') return this.evidence(supervisor, query);
    return query.kind === 'diff' ? this.diff(supervisor, query) : this.activity(supervisor, query);
  }

  private async evidence(supervisor: Supervisor, { id, firstLine, count }: Query<'evidence'>) {
    const isLog = (await supervisor.show(this.id)).evidence.some((one) => one.id === id && one.kind === 'log');
    let page = await supervisor.evidence(this.id, id, { firstLine: firstLine ?? undefined, count });
    if (isLog && firstLine === null && page.lastLineOfAll > count) {
      page = await supervisor.evidence(this.id, id, { firstLine: page.lastLineOfAll - count + 1, count });
    }
    const lines = page.lines.map((line) => shorten(isLog ? stripVTControlCharacters(line) : line, LONGEST_LINE));
    return { ...page, lines };
  }

  private async diff(supervisor: Supervisor, { path, tree }: Query<'diff'>): Promise<FileDiff | null> {
    if (this.diffs?.tree !== tree) this.diffs = { tree, files: supervisor.diff(this.id) };
    const files = await this.diffs.files.catch((error: unknown) => {
      this.diffs = undefined;
      throw error;
    });
    const file = files.find((one) => one.path === path);
    const lines = file?.hunks.flatMap((hunk) => hunk.lines) ?? [];
    const fits = lines.length <= MOST_DIFF_LINES && lines.every(({ text }) => text.length <= LONGEST_LINE);
    return file && fits ? file : null;
  }

  private async activity(supervisor: Supervisor, { skip }: Query<'activity'>) {
    const all = await supervisor.activity(this.id);
    const end = Math.max(0, all.length - skip);
    const page = all.slice(Math.max(0, end - PAGE_SIZE), end);
    return { entries: page.map((entry) => ({ ...entry, text: shorten(entry.text, LONGEST_LINE) })), total: all.length };
  }
}
