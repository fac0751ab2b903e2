import { addTo } from '../../../base/group-by.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Call } from './dialect.ts';
import type { Program, Write } from './program.ts';

const MOST_ALIASES = 12;
const MOST_REMEMBERED = 5000;
const WORDS = new Map<string, string>();
/** Calls that give back the function or module that they are handed, in another calling style. */
const ADAPTER = /promisify|^pify$|denodeify|interop|^__(?:import|toESM)|^partial$/i;
const ROUTE_METHOD = /^(?:get|post|put|patch|delete|del|all|use|route|head|options)$/;

/** `isValidKey` and `is_valid_key` both give `is valid key`. */
export function wordsOf(name: string): string {
  if (/^[a-z]*$/.test(name)) return name;
  const known = WORDS.get(name);
  if (known !== undefined) return known;
  const words = name
    .replace(/([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])/g, '$1$3 $2$4')
    .replace(/[^a-z\d]+/gi, ' ')
    .trim()
    .toLowerCase();
  if (WORDS.size >= MOST_REMEMBERED) WORDS.clear();
  WORDS.set(name, words);
  return words;
}

/** `GET /a`, for a call such as `app.get('/a', handler)`. */
export function routeOf(program: Program, node: SyntaxNode): string | undefined {
  const call = node.type === 'call_expression' ? program.shape(node) : undefined;
  if (call?.kind !== 'call' || !ROUTE_METHOD.test(call.method) || call.args.length < 2) return undefined;
  const path = program.shape(call.args[0]!);
  return path.kind === 'text' && path.value.startsWith('/') ? `${call.method.toUpperCase()} ${path.value}` : undefined;
}

/** Follows imports and aliases to say what a name stands for, and which of the file's functions a call reaches. */
export class Names {
  private readonly program: Program;
  private readonly byName = new Map<string, SyntaxNode[]>();
  private readonly callers = new Map<SyntaxNode, Call[]>();
  private readonly units: (string | undefined)[];
  private readonly qualifiedNames: (string | undefined)[];

  constructor(program: Program) {
    this.program = program;
    this.units = program.root.table();
    this.qualifiedNames = program.root.table();
    for (const fn of program.functions) addTo(this.byName, this.nameOf(fn) ?? '', fn);
    for (const call of program.calls) {
      const fn = this.localFunction(call.callee);
      if (fn) addTo(this.callers, fn, call);
    }
  }

  /** Such as `child_process.exec`, however it was imported or renamed. A call on the way shows as `()`. */
  qualified(node: SyntaxNode, depth = 0): string {
    if (depth > 0) return this.qualify(node, depth);
    return (this.qualifiedNames[node.index] ??= this.qualify(node, 0));
  }

  private qualify(node: SyntaxNode, depth: number): string {
    if (depth > MOST_ALIASES) return '?';
    const shape = this.program.shape(node);
    if (shape.kind === 'member') return join(this.qualified(shape.object, depth + 1), [shape.property]);
    if (shape.kind === 'choice' && shape.options[0]) return this.qualified(shape.options.at(-1)!, depth + 1);
    if (shape.kind === 'call') {
      const [first] = shape.args;
      const module = first && /^(?:require|import|__import__)$/.test(shape.method) && this.program.shape(first);
      if (module && module.kind === 'text') return join(module.value, []);
      if (first && ADAPTER.test(shape.method)) return this.qualified(first, depth + 1);
      if (shape.receiver && shape.method === 'bind') return this.qualified(shape.receiver, depth + 1);
      return `${this.qualified(shape.callee, depth + 1)}()`;
    }
    if (shape.kind !== 'name') return '?';
    const write = this.onlyWrite(shape.name, node);
    if (write?.imported !== undefined) return join(write.imported, []);
    const aliased = write?.value && !write.each ? this.qualified(write.value, depth + 1) : '?';
    return aliased.startsWith('?') ? shape.name : join(aliased, write!.path);
  }

  /** Whether an expression is a module, or a member of one. */
  isImported(node: SyntaxNode, depth = 0): boolean {
    const shape = this.program.shape(node);
    if (depth > MOST_ALIASES) return false;
    if (shape.kind === 'member') return this.isImported(shape.object, depth + 1);
    if (shape.kind === 'call') {
      if (shape.args[0] && ADAPTER.test(shape.method)) return this.isImported(shape.args[0], depth + 1);
      return shape.method === 'require' || shape.method === 'import';
    }
    const write = shape.kind === 'name' ? this.onlyWrite(shape.name, node) : undefined;
    return write?.imported !== undefined || (write?.value !== undefined && this.isImported(write.value, depth + 1));
  }

  /** The expression behind a name or a field that is assigned once, or else the expression itself. */
  definition(node: SyntaxNode, depth = 0): SyntaxNode {
    const shape = this.program.shape(node);
    let value: SyntaxNode | undefined;
    if (shape.kind === 'name') {
      const write = this.onlyWrite(shape.name, node);
      if (write && !write.each && write.path.length === 0) value = write.value;
    } else if (shape.kind === 'member' && depth <= MOST_ALIASES) {
      value = this.property(shape.object, shape.property, depth + 1);
    }
    return value && depth <= MOST_ALIASES ? this.definition(value, depth + 1) : this.program.dialect.unwrap(node);
  }

  /** The value that the file gives to a property of an object. */
  property(object: SyntaxNode, name: string, depth = 0): SyntaxNode | undefined {
    const holder = this.program.shape(object);
    const writes = holder.kind === 'name' ? this.program.variable(holder.name, object).fields.get(name) : undefined;
    if (writes) return writes.length === 1 ? writes[0]!.value : undefined;
    const record = this.program.shape(this.definition(object, depth));
    return record.kind === 'record' ? record.entries.findLast((entry) => entry.name === name)?.value : undefined;
  }

  /** A keyword argument, or a property of an options object among the arguments. */
  option(call: Call, name: string): SyntaxNode | undefined {
    return call.keywords.get(name) ?? call.args.map((argument) => this.property(argument, name)).find(Boolean);
  }

  localFunction(node: SyntaxNode): SyntaxNode | undefined {
    const defined = this.definition(node);
    const shape = this.program.shape(defined);
    if (shape.kind === 'function') return defined;
    if (shape.kind !== 'member') return undefined;
    const [only, other] = this.byName.get(shape.property) ?? [];
    if (!only || other) return undefined;
    const holder = this.qualified(shape.object);
    if (/^(?:this|self|cls|(?:module\.)?exports)$/.test(holder)) return only;
    // A method of the file's own class, an instance of it, or an object that is written out.
    const owner = only.closest('class_declaration', 'class_definition')?.field('name')?.text;
    return holder.replace(/\(\)$/, '') === owner || only.parent === this.definition(shape.object) ? only : undefined;
  }

  callsTo(fn: SyntaxNode): Call[] {
    return this.callers.get(fn) ?? [];
  }

  /** Whether the calls in this file are all the calls that it gets. */
  isPrivate(fn: SyntaxNode): boolean {
    if (this.program.dialect.isPublic(fn) || this.callsTo(fn).length === 0) return false;
    const mentions = this.program.mentions.get(this.nameOf(fn) ?? '') ?? [];
    return mentions.every(
      (mention) => mention.role === 'name' || mention.role === 'function' || mention.role === 'attribute',
    );
  }

  nameOf(fn: SyntaxNode): string | undefined {
    const holder = fn.parent;
    const first = fn.role === 'value' || fn.role === 'right' ? holder?.children[0] : undefined;
    // `export default` gives it no name.
    const given = first === fn ? undefined : first;
    const name = (given?.field('property') ?? given ?? fn.field('name'))?.text;
    return name?.replace(/^['"]|['"]$/g, '');
  }

  /** The named function or the route that a node belongs to, by which the two sides of a change are matched. */
  unitOf(node: SyntaxNode): string {
    let unit = this.units[node.index];
    if (unit === undefined) {
      const outer = node.parent ? this.unitOf(node.parent) : '';
      const own = this.unitName(node);
      unit = this.units[node.index] = own && outer ? `${outer}.${own}` : (own ?? outer);
    }
    return unit;
  }

  private unitName(node: SyntaxNode): string | undefined {
    if (node.type === 'decorated_definition') return node.field('definition')?.field('name')?.text;
    if (node.parent?.type === 'decorated_definition') return undefined;
    if (node.type === 'class_declaration' || node.type === 'class_definition') return node.field('name')?.text;
    if (this.program.dialect.functionTypes.includes(node.type)) return this.nameOf(node);
    return routeOf(this.program, node);
  }

  private onlyWrite(name: string, node: SyntaxNode): Write | undefined {
    const { writes } = this.program.variable(name, node);
    // A module that is imported in several ways, as in a `try`, is still that module.
    return writes.length === 1 || writes[0]?.imported !== undefined ? writes[0] : undefined;
  }
}

function join(base: string, path: string[]): string {
  return [base, ...path].join('.').replace(/^(?:node:|(?:window|globalThis|global|builtins)\.)|\.default\b/g, '');
}
