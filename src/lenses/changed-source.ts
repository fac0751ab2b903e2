import type { SyntaxNode } from '../ecosystems/syntax/node.ts';
import { addedLines, cite } from '../evidence/changed-lines.ts';
import { inlineTestLines, isProductSource } from '../evidence/hunks/changed-code.ts';
import { type ParsableChange, type ParsedFile, parsedSide } from '../evidence/parsed-files.ts';
import type { FileDiff } from '../record/change.ts';
import type { DraftFinding } from '../record/draft.ts';

const MOST_CITED_LINES = 12;

/** A changed source file of the product, parsed on both sides. */
export class ChangedSource {
  readonly diff: FileDiff;
  readonly file: ParsedFile;
  readonly base: ParsedFile | undefined;
  private readonly addedLines: Set<number>;

  constructor(diff: FileDiff, file: ParsedFile, base: ParsedFile | undefined) {
    [this.diff, this.file, this.base] = [diff, file, base];
    const isTest = inlineTestLines(file);
    this.addedLines = new Set(
      addedLines(diff)
        .map(({ line }) => line)
        .filter((line) => !isTest(line)),
    );
  }

  static async allOf(change: ParsableChange): Promise<ChangedSource[]> {
    const sources: ChangedSource[] = [];
    for (const diff of change.diffs.filter(({ path }) => isProductSource(path))) {
      const file = await parsedSide(change, diff, 'result');
      if (file) sources.push(new ChangedSource(diff, file, await parsedSide(change, diff, 'base')));
    }
    return sources;
  }

  isAdded(node: SyntaxNode): boolean {
    return this.addedLines.has(node.line);
  }

  touches({ line, endLine }: SyntaxNode): boolean {
    for (let at = line; at <= endLine; at++) if (this.addedLines.has(at)) return true;
    return false;
  }

  /** The named nodes that start on an added line. */
  added(type: RegExp = /./): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    this.file.root.walk((node) => {
      if (node.named && this.isAdded(node) && type.test(node.type)) found.push(node);
    });
    return found;
  }

  /** The functions on one side that have a body. */
  functions(file = this.file): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    file.root.walk((node) => {
      if (file.grammar.code.functionOf(node) === node) found.push(node);
    });
    return found;
  }

  functionAround(node: SyntaxNode): SyntaxNode | undefined {
    for (let at = node.parent; at; at = at.parent) if (this.file.grammar.code.functionOf(at) === at) return at;
    return undefined;
  }

  /** Where a finding about a node stands, and what it quotes. */
  at({ line, endLine }: SyntaxNode): Pick<DraftFinding, 'path' | 'line' | 'citations'> {
    const { path } = this.file;
    return { path, line, citations: [cite('result', path, line, Math.min(endLine, line + MOST_CITED_LINES))] };
  }
}

/** Its own name, or the one that it is assigned to. */
export function functionName(definition: SyntaxNode): string | undefined {
  const { parent } = definition;
  const isNamer = /^(variable_declarator|pair|assignment(_expression)?|(public_)?field_definition)$/.test(
    parent?.type ?? '',
  );
  const name =
    definition.field('name') ??
    (isNamer
      ? (parent!.field('name') ?? parent!.field('key') ?? parent!.field('left') ?? parent!.field('property'))
      : undefined);
  return name?.text.replace(/^[\w$.]*\.(?=[\w$]+$)/, '');
}

/** The statements of a body, without a docstring. An expression body is its own. */
export function statementsOf(body: SyntaxNode): SyntaxNode[] {
  if (!/block$|_body$/.test(body.type)) return [body];
  const all = body.children.flatMap((node) => (node.type === 'statement_list' ? node.children : node));
  return all.filter((node) => !(node.type === 'expression_statement' && node.children[0]?.type === 'string'));
}

/** What a function's own `return` statements give, with its last expression where that is its value. */
export function returnedBy(definition: SyntaxNode, { grammar }: ParsedFile): SyntaxNode[] {
  const body = definition.field('body')!;
  const values: SyntaxNode[] = [];
  body.walk((node) => {
    if (node.named && node.type.startsWith('return_')) values.push(...node.children);
    return grammar.code.functionOf(node) !== node;
  });
  const last = statementsOf(body).at(-1);
  const isValue =
    last && (last === body || (grammar.language === 'rust' && !/(statement|declaration|item)$/.test(last.type)));
  return [...values, ...(isValue ? [last] : [])].map(unwrapped);
}

export function unwrapped(node: SyntaxNode): SyntaxNode {
  const wraps = /^(parenthesized_expression|expression_list)$/.test(node.type)
    ? node.children.length === 1
    : /^(as|satisfies)_expression$/.test(node.type);
  return wraps ? unwrapped(node.children[0]!) : node;
}

/** Its text without comments and docstrings. */
export function codeOf(node: SyntaxNode): string {
  let [text, at] = ['', node.start];
  const whole = node.text;
  node.walk((part) => {
    const isDocstring = part.type === 'expression_statement' && part.children[0]?.type === 'string';
    if (!part.isComment && !isDocstring) return true;
    text += whole.slice(at - node.start, part.start - node.start);
    at = part.end;
    return false;
  });
  return text + whole.slice(at - node.start);
}
