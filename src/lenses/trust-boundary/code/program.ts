import { addTo } from '../../../base/group-by.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Assignment, Call, Dialect, Shape } from './dialect.ts';

/** One way in which a variable or a field gets its value. */
export interface Write {
  site: SyntaxNode;
  value?: SyntaxNode | undefined;
  /** The properties that destructuring takes from the value. */
  path: string[];
  appends?: boolean | undefined;
  each?: 'key' | 'item' | undefined;
  parameter?: { fn: SyntaxNode; index: number };
  imported?: string;
}

export interface Variable {
  name: string;
  /** In source order. None for a global. */
  writes: Write[];
  /** By the path from the variable, such as `options.folder`. */
  fields: Map<string, Write[]>;
}

const APPENDING = new Set(['push', 'unshift', 'append', 'extend', 'add']);
const APPENDING_IN_PYTHON = new Set(['insert', 'update']);

function isFromElsewhere({ name, writes: [first] }: Variable): boolean {
  return first ? first.imported !== undefined : name !== 'this' && name !== 'self';
}

/** One file, indexed in a single pass: its variables, and the places that rules look at. */
export class Program {
  readonly dialect: Dialect;
  readonly root: SyntaxNode;
  readonly calls: Call[] = [];
  readonly concats: SyntaxNode[] = [];
  readonly regexes: SyntaxNode[] = [];
  readonly functions: SyntaxNode[] = [];
  readonly assignments: (Assignment & { node: SyntaxNode })[] = [];
  readonly branches: { test: SyntaxNode; governs: SyntaxNode }[] = [];
  /** Properties, keyword arguments, attributes, and assignments to a name or a member. */
  readonly settings: { node: SyntaxNode; name: string; value: SyntaxNode }[] = [];
  readonly returns = new Map<SyntaxNode, SyntaxNode[]>();
  /** Every use of each identifier, by its text. */
  readonly mentions = new Map<string, SyntaxNode[]>();
  private readonly scopes: (Map<string, Variable> | undefined)[];
  private readonly shapes: (Shape | undefined)[];

  constructor(root: SyntaxNode, dialect: Dialect) {
    this.root = root;
    this.dialect = dialect;
    this.scopes = root.table();
    this.shapes = root.table();
    this.index(root, root);
    // Names resolve only once every declaration is known, because declarations are hoisted.
    const writes = [
      ...this.assignments.map(({ node, target, value, appends, each }) => ({
        target,
        site: node,
        value,
        appends,
        each,
      })),
      ...this.calls.flatMap((call) => {
        const [target, ...values] = this.appended(call);
        return target ? values.map((value) => ({ target, site: call.node, value, appends: true })) : [];
      }),
    ];
    for (const { target, ...write } of writes.toSorted((a, b) => a.site.start - b.site.start))
      this.record(target, write);
  }

  shape(node: SyntaxNode): Shape {
    return (this.shapes[node.index] ??= this.dialect.shape(this.dialect.unwrap(node)));
  }

  /** What `name` means at `node`. Each class has a `this` of its own. */
  variable(name: string, node: SyntaxNode): Variable {
    if (name === 'this' || name === 'self') {
      return this.declare(name, node.closest('class_declaration', 'class', 'class_definition') ?? this.root);
    }
    for (let scope: SyntaxNode | undefined = node; scope; scope = scope.parent) {
      const variable = this.scopes[scope.index]?.get(name);
      if (variable) return variable;
    }
    return this.declare(name, this.root);
  }

  /** The function around a node, or the root. */
  functionOf(node: SyntaxNode): SyntaxNode {
    return node.closest(...this.dialect.functionTypes) ?? this.root;
  }

  /** `a.b.c` as the variable `a` and the field `b.c`. */
  fieldOf(node: SyntaxNode): { variable: Variable; field: string } | undefined {
    const path: string[] = [];
    let shape = this.shape(node);
    for (; shape.kind === 'member'; shape = this.shape(shape.object)) path.unshift(shape.property);
    return shape.kind === 'name' ? { variable: this.variable(shape.name, node), field: path.join('.') } : undefined;
  }

  /** The collection that a call adds to, then what it adds. */
  private appended({ method, receiver, args }: Call): SyntaxNode[] {
    if (method === 'assign' && receiver?.text === 'Object') return args;
    const appends = APPENDING.has(method) || (this.dialect.id === 'python' && APPENDING_IN_PYTHON.has(method));
    return receiver && appends ? [receiver, ...args] : [];
  }

  private declare(name: string, scope: SyntaxNode): Variable {
    const names = (this.scopes[scope.index] ??= new Map<string, Variable>());
    const variable = names.get(name) ?? { name, writes: [], fields: new Map() };
    names.set(name, variable);
    return variable;
  }

  private index(node: SyntaxNode, fn: SyntaxNode): void {
    if (node.type === 'identifier' || node.type === 'shorthand_property_identifier') {
      addTo(this.mentions, node.text, node);
      return;
    }
    const isFunction = this.dialect.functionTypes.includes(node.type);
    if (isFunction) this.indexFunction(node);
    if (this.dialect.activeTypes.has(node.type)) this.indexExpression(node);
    this.indexStatement(node, fn);
    for (const child of node.children) this.index(child, isFunction ? node : fn);
  }

  private indexFunction(fn: SyntaxNode): void {
    const shape = this.shape(fn);
    if (shape.kind !== 'function') return;
    this.functions.push(fn);
    shape.parameters.forEach((site, index) => {
      for (const { name, path } of this.dialect.bound(site)) {
        this.declare(name, fn).writes.push({ site, path, parameter: { fn, index } });
      }
    });
    if (shape.body && !shape.body.type.endsWith('block')) addTo(this.returns, fn, shape.body);
  }

  private indexExpression(node: SyntaxNode): void {
    const { parent } = node;
    const operator = node.field('operator')?.type;
    const continued =
      operator && parent?.type === node.type && node.role === 'left' && parent.field('operator')?.type === operator;
    if (continued || parent?.type === 'concatenated_string') return;
    const shape = this.shape(node);
    if (shape.kind === 'call') this.calls.push(shape);
    if (shape.kind === 'concat') this.concats.push(node);
    if (shape.kind === 'regex') this.regexes.push(node);
  }

  private indexStatement(node: SyntaxNode, fn: SyntaxNode): void {
    const statement = this.dialect.statement(node);
    if (statement?.kind === 'assign') {
      this.assignments.push({ ...statement, node });
      if (statement.scope)
        for (const { name } of this.dialect.bound(statement.target)) this.declare(name, statement.scope);
      const target = this.shape(statement.target);
      const name = target.kind === 'member' ? target.property : target.kind === 'name' ? target.name : undefined;
      if (name && statement.value && !statement.each) this.settings.push({ node, name, value: statement.value });
    } else if (statement?.kind === 'import') {
      for (const { local, path } of statement.names) {
        this.declare(local, fn).writes.push({ site: node, path: [], imported: path });
      }
    } else if (statement?.kind === 'branch') this.branches.push(statement);
    else if (statement?.kind === 'return') addTo(this.returns, fn, statement.value);
    else if (statement?.kind === 'setting') this.settings.push({ node, name: statement.name, value: statement.value });
  }

  private record(target: SyntaxNode, write: Omit<Write, 'path'>): void {
    if (!write.value) return;
    const shape = this.shape(target);
    if (shape.kind === 'member' || shape.kind === 'index') {
      const isItem = shape.kind === 'index';
      const place = this.fieldOf(isItem ? shape.object : target);
      // A module's table, such as `os.environ`, has too many readers for one item to speak for all.
      if (isItem && place?.field && isFromElsewhere(place.variable)) return;
      const stored = { ...write, path: [], appends: isItem || write.appends };
      if (place?.field) addTo(place.variable.fields, place.field, stored);
      else place?.variable.writes.push(stored);
      return;
    }
    // A function's own name belongs to the scope around it, whatever its parameters are called.
    const from = write.site === write.value ? (write.site.parent ?? target) : target;
    for (const { name, path } of this.dialect.bound(target)) this.variable(name, from).writes.push({ ...write, path });
  }
}
