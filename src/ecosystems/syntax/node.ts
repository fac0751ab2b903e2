const NONE: readonly SyntaxNode[] = [];

/**
 * A node of a syntax tree, with the type and field names of its tree-sitter grammar. It is a plain object: it needs
 * no freeing, and reading it does not cross into WebAssembly.
 */
export class SyntaxNode {
  readonly type: string;
  /** False for punctuation, operators and keywords. */
  readonly named: boolean;
  /** Its field name in its parent. */
  readonly role: string | undefined;
  readonly parent: SyntaxNode | undefined;
  /** Offsets in the source, in UTF-16 units. */
  readonly start: number;
  readonly end: number;
  /** Its number among the nodes of its file. */
  readonly index: number;
  /** Named children, without comments. */
  children = NONE;
  /** All children: comments, punctuation and keywords too. */
  parts = NONE;
  private readonly source: SourceText;

  constructor(
    source: SourceText,
    parent: SyntaxNode | undefined,
    shape: { type: string; named: boolean; role: string | undefined; start: number; end: number },
  ) {
    this.source = source;
    this.index = source.nodes++;
    this.parent = parent;
    this.type = shape.type;
    this.named = shape.named;
    this.role = shape.role;
    this.start = shape.start;
    this.end = shape.end;
  }

  get text(): string {
    return this.source.text.slice(this.start, this.end);
  }

  /** From 1, as the diff counts lines. */
  get line(): number {
    return this.source.lineAt(this.start);
  }

  get endLine(): number {
    return this.source.lineAt(Math.max(this.start, this.end - 1));
  }

  /** Python's backslash at the end of a line counts too: it may stand anywhere, and means nothing. */
  get isComment(): boolean {
    return this.type.endsWith('comment') || this.type === 'line_continuation';
  }

  /** An empty place for each node of the file, by `index`. It is several times faster than a map of nodes. */
  table<Value>(): (Value | undefined)[] {
    return Array<Value | undefined>(this.source.nodes).fill(undefined);
  }

  field(role: string): SyntaxNode | undefined {
    return this.parts.find((part) => part.role === role);
  }

  fields(role: string): SyntaxNode[] {
    return this.parts.filter((part) => part.role === role);
  }

  contains(other: SyntaxNode): boolean {
    return this.start <= other.start && other.end <= this.end;
  }

  /** The nearest ancestor of one of these types. */
  closest(...types: string[]): SyntaxNode | undefined {
    let node = this.parent;
    while (node && !types.includes(node.type)) node = node.parent;
    return node;
  }

  /** Visits it and all its parts in source order. A visitor that returns false skips that node's parts. */
  walk(visit: (node: SyntaxNode) => boolean | void): void {
    if (visit(this) === false) return;
    for (const part of this.parts) part.walk(visit);
  }

  /** It and its descendants that have one of these types, in source order. */
  findAll(...types: string[]): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    this.walk((node) => {
      if (node.named && types.includes(node.type)) found.push(node);
    });
    return found;
  }

  /** Its tokens without layout, comments, commas, semicolons and the choice of quotes: equal for reformatted code. */
  get normalized(): string {
    const tokens: string[] = [];
    this.walk((node) => {
      if (node.isComment) return false;
      const whole = node.parts.length === 0 || node.type === 'string_content';
      if (whole && !/^[,;'"]?$/.test(node.text)) tokens.push(node.text);
      return !whole;
    });
    return tokens.join(' ');
  }
}

/** The text of one file, shared by all its nodes. */
export class SourceText {
  readonly text: string;
  /** How many nodes have been made of it. */
  nodes = 0;
  private readonly lineStarts = [0];

  constructor(text: string) {
    this.text = text;
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) this.lineStarts.push(at + 1);
  }

  lineAt(offset: number): number {
    let [low, high] = [0, this.lineStarts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (this.lineStarts[middle]! <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
