import type { Ledger } from '../../ledger/ledger.ts';
import type { Redactor } from '../../policy/redact.ts';
import { redactData } from '../../policy/redact-data.ts';
import type { ChangedFile, Side } from '../../record/change.ts';
import type { DraftCitation } from '../../record/draft.ts';
import type { EvidenceDraft, LineSpan } from '../../record/evidence.ts';
import type { Citation } from '../../record/finding.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { type Redacted, splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { placeQuote } from './quote.ts';
import { remembered } from '../../base/remembered.ts';

const CONTEXT_LINES = 4;
const LONGEST_EXCERPT = 200;

/** A citation that holds. Nothing is stored until `store` is called. */
export interface Verified {
  /** Set for code: where it really is, which may not be where the lens said. */
  at?: { side: Side; path: RepoPath; line: number };
  store(): Promise<Citation>;
}

/** Checks what lenses cite against the frozen trees and the stored evidence, and stores the bytes that they point at. */
export class Citations {
  private readonly ledger: Ledger;
  private readonly redactor: Redactor;
  private readonly trees: Record<Side, FrozenTree>;
  private readonly files: ChangedFile[];
  private readonly texts = new Map<string, Promise<string[] | undefined>>();
  private readonly stored = new Map<string, Promise<string>>();

  constructor(ledger: Ledger, redactor: Redactor, trees: Record<Side, FrozenTree>, files: ChangedFile[]) {
    this.ledger = ledger;
    this.redactor = redactor;
    this.trees = trees;
    this.files = files;
  }

  /** A file's lines as a model or the evidence pane may see them. Undefined when it is missing or binary. */
  lines(side: Side, path: RepoPath): Promise<string[] | undefined> {
    return remembered(this.texts, `${side} ${path}`, async () => {
      const text = await this.trees[side].readText(path);
      return text === undefined ? undefined : splitLines(await this.redactor.text(text));
    });
  }

  /** The citation verified, or why it does not hold. */
  async verify(citation: DraftCitation): Promise<Verified | string> {
    switch (citation.kind) {
      case 'code':
        return this.verifyCode(citation);
      case 'stored':
        return this.verifyStored(citation);
      case 'file':
        return this.verifyFile(citation.path);
      case 'invalid':
        return citation.reason;
      case 'derived':
        return {
          store: async () =>
            this.store(
              await redactData(citation.evidence, this.redactor),
              await this.redactor.text(citation.text),
              null,
            ),
        };
    }
  }

  private async verifyCode(citation: DraftCitation & { kind: 'code' }): Promise<Verified | string> {
    const { side, path } = citation;
    const lines = await this.lines(side, path);
    const span = lines ? spanIn(lines, citation) : `the ${side} has no such text file`;
    if (typeof span === 'string') return `${displayPath(path)}:${citation.start}: ${span}`;
    const end = Math.min(span.end, span.start + LONGEST_EXCERPT);
    const firstLine = Math.max(1, span.start - CONTEXT_LINES);
    const text = `${lines!.slice(firstLine - 1, end + CONTEXT_LINES).join('\n')}\n` as Redacted;
    const title = `${displayPath(path)} ${span.start}${end > span.start ? `-${end}` : ''}`;
    const draft = { kind: 'code', tree: this.trees[side].id, title, side, path, firstLine } as const;
    return { at: { side, path, line: span.start }, store: () => this.store(draft, text, { start: span.start, end }) };
  }

  private async verifyStored(citation: DraftCitation & { kind: 'stored' }): Promise<Verified | string> {
    const { id, quote, start } = citation;
    const evidence = (await this.ledger.task()).evidence.find((one) => one.id === id && !one.stale);
    if (!evidence) return `${id}: this change has no such evidence`;
    let lines: LineSpan | string | null = start === undefined ? null : { start, end: citation.end ?? start };
    if (quote !== undefined) lines = spanIn(splitLines(await this.ledger.blobs.read(evidence.blob)), citation);
    if (typeof lines === 'string') return `${id}: ${lines}`;
    return { store: () => Promise.resolve({ evidence: id, lines }) };
  }

  private verifyFile(path: RepoPath): Verified | string {
    const file = this.files.find((one) => one.path === path || one.oldPath === path);
    if (!file) return `${displayPath(path)}: it is not in the change`;
    const facts = [
      `${displayPath(file.path)}: ${file.status}${file.oldPath ? ` from ${displayPath(file.oldPath)}` : ''}`,
      `mode: ${file.oldMode ?? 'absent'} → ${file.newMode ?? 'absent'}`,
      file.binary ? 'binary' : `lines: +${file.additions} -${file.deletions}`,
    ];
    const draft = { kind: 'file', tree: this.trees.result.id, title: displayPath(file.path), path: file.path } as const;
    return { store: async () => this.store(draft, await this.redactor.text(facts.join('\n')), null) };
  }

  private async store(draft: EvidenceDraft, text: Redacted, lines: LineSpan | null): Promise<Citation> {
    const blob = await this.ledger.blobs.put(text);
    const evidence = await remembered(
      this.stored,
      JSON.stringify([draft, blob]),
      async () => (await this.ledger.addEvidence(draft, blob)).id,
    );
    return { evidence, lines };
  }
}

function spanIn(lines: string[], { start, end, quote }: Partial<LineSpan> & { quote?: string }): LineSpan | string {
  if (quote !== undefined) return placeQuote(lines, quote, { start, end });
  if (start === undefined || start < 1 || start > lines.length) return 'there is no such line';
  return { start, end: Math.min(Math.max(end ?? start, start), lines.length) };
}
