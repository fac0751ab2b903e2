import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { present } from '../code/dialect.ts';
import { Names } from '../code/names.ts';
import type { Program, Variable, Write } from '../code/program.ts';
import { type Flow, given, keysOf, substitute, traceCall } from './calls.ts';
import { Checks } from './checks.ts';
import {
  bounded,
  dataOf,
  destructured,
  type TaintedValue,
  sanitized,
  either,
  FIXED,
  mapData,
  member,
  origin,
  passing,
  trailing,
  type Value,
} from './tainted-value.ts';
import { MARK } from './sanitizers.ts';
import { Guards } from './guards.ts';
import { ofHandler } from './handlers.ts';
import { reaching } from './reaching.ts';
import { regexOf } from './reader.ts';
import { CARRIES_INPUT, IS_FIXED } from './sources.ts';
import { callStep, type TrailStep, withRead } from './trail.ts';

const MOST_DEPTH = 120;
const MOST_CALLERS = 200;
const MOST_HOPS = 3;
const MOST_ARRIVALS = 200;
const ITERATES = /^(?:forEach|map|flatMap|filter|some|every|find|reduce|then|each|forOwn|forIn)$/;

/** Works out what the expressions of one file hold, backwards from where they are used. */
export class Tracer implements Flow {
  readonly program: Program;
  readonly names: Names;
  readonly checks: Checks;
  readonly guards: Guards;
  private readonly values = new Map<SyntaxNode, Value>();
  private readonly written = new Map<Write, Value>();
  private readonly arrived = new Map<SyntaxNode, TaintedValue[]>();
  private depth = 0;

  constructor(program: Program) {
    this.program = program;
    this.names = new Names(program);
    this.checks = new Checks(this);
    this.guards = new Guards(this, this.checks);
  }

  value(wrapped: SyntaxNode): Value {
    const node = this.program.dialect.unwrap(wrapped);
    let value = this.values.get(node);
    if (value) return value;
    // A chain that is too long to follow may carry anything.
    if (this.depth > MOST_DEPTH) return [origin('…', undefined, node, 'unknown')];
    // Recursion sees nothing in the value that is being worked out.
    this.values.set(node, []);
    this.depth++;
    value = bounded(this.trace(node));
    this.depth--;
    this.values.set(node, value);
    return value;
  }

  /** The data that `node` holds when it runs, followed up through the file's own calls of the function around it. */
  arrivals(node: SyntaxNode): TaintedValue[] {
    let data = this.arrived.get(node);
    data ??= dataOf(this.guards.apply(this.value(node), node)).flatMap((tainted) => this.fromCallers(tainted, []));
    this.arrived.set(node, data);
    return data;
  }

  private fromCallers(tainted: TaintedValue, inside: SyntaxNode[]): TaintedValue[] {
    const fn = tainted.root?.writes[0]?.parameter?.fn;
    if (!fn || inside.includes(fn) || inside.length >= MOST_HOPS) return [tainted];
    const calls = this.names.callsTo(fn).filter(({ node }) => ![fn, ...inside].some((outer) => outer.contains(node)));
    const found = calls.length > 0 && calls.length <= MOST_CALLERS && this.names.isPrivate(fn) ? [] : [tainted];
    for (const call of calls.slice(0, MOST_CALLERS)) {
      if (found.length >= MOST_ARRIVALS) return [...found, tainted];
      const handed = this.guards.apply(passing(given(this, call, tainted), call.node), call.node);
      for (const outer of dataOf(substitute(tainted, handed))) {
        found.push(...this.fromCallers({ ...outer, entry: call.node }, [...inside, fn]));
      }
    }
    return found;
  }

  private trace(node: SyntaxNode): Value {
    const shape = this.program.shape(node);
    switch (shape.kind) {
      case 'text':
        return [shape.value];
      case 'name':
        return this.ofName(this.program.variable(shape.name, node), node);
      case 'member':
        return this.ofMember(node, shape.object, shape.property);
      case 'index':
        // Looking data up in a table gives one of the table's values, not the data.
        return mapData(this.value(shape.object), (tainted) =>
          tainted.whole && tainted.trail.length === 1 && node.contains(tainted.trail[0]!.node)
            ? { ...tainted, trail: withRead(tainted.trail, { how: 'read', node }) }
            : tainted,
        );
      case 'call':
        return traceCall(this, shape);
      case 'concat': {
        const pieces = shape.parts.flatMap((part) => (typeof part === 'string' ? [part] : this.value(part)));
        return passing(
          mapData(trailing(pieces, { how: 'built', node }), (tainted) => ({ ...tainted, whole: false })),
          node,
        );
      }
      case 'list':
        return shape.items.flatMap((item) => this.guards.apply(this.value(item), item));
      case 'record':
        return mapData(either(shape.entries.map((entry) => this.value(entry.value))), (tainted) => ({
          ...tainted,
          whole: false,
        }));
      case 'choice':
        return either(shape.options.map((option) => this.guards.apply(this.value(option), option)));
      case 'operation': {
        const numbered =
          /^[+|~]$/.test(shape.operator) && shape.operands[0] ? dataOf(this.value(shape.operands[0])) : [];
        const data = numbered.map((tainted) => sanitized(tainted, [{ node, how: 'escape', stops: [MARK.all] }]));
        return data.length > 0 ? data : [FIXED];
      }
      default:
        return [FIXED];
    }
  }

  private ofName(variable: Variable, use: SyntaxNode): Value {
    const fromModule = this.names.isImported(use);
    const path = fromModule ? this.names.qualified(use).split('.') : [];
    // A variable that was given a part of a module, as in `host = request.args['host']`, is traced like any other.
    const assigned =
      variable.writes[0]?.imported === undefined && path.length > 1 && !CARRIES_INPUT.test(variable.name);
    const imported = fromModule && !(assigned && path.some((part) => CARRIES_INPUT.test(part)));
    const name = imported && path.length > 1 && CARRIES_INPUT.test(path.at(-1)!) ? path.at(-1)! : variable.name;
    if (imported && !CARRIES_INPUT.test(name)) return [FIXED];
    if (imported || name === 'this' || name === 'self' || variable.writes.length === 0) {
      return [IS_FIXED.test(name) ? FIXED : origin(name, variable, use, name === 'arguments' ? 'caller' : 'unknown')];
    }
    const { writes } = reaching(this.program, variable.writes, use);
    return writes.length > 0 ? this.ofWrites(writes, variable) : [FIXED];
  }

  private ofMember(node: SyntaxNode, object: SyntaxNode, property: string): Value {
    if (property === 'length') return [FIXED];
    const pattern = property === 'source' || property === 'pattern' ? regexOf(this, object) : undefined;
    if (pattern) return [pattern.source];
    const read: TrailStep = { how: 'read', node };
    const { variable, field = '' } = this.program.fieldOf(node) ?? {};
    const all = variable?.fields.get(field);
    if (!variable || !all) {
      const value = this.names.property(object, property);
      if (!value) return member(this.value(object), property, read);
      // What is spread into an object after a property may take its place.
      const siblings = value.closest('object', 'dictionary')?.children ?? [];
      const spread = siblings.filter((entry) => entry.start > value.start && /spread|splat/.test(entry.type));
      return either([this.value(value), ...spread.map((entry) => dataOf(member(this.value(entry), property, read)))]);
    }
    const { writes, certain } = reaching(this.program, all, node);
    const stored = this.ofWrites(writes, variable);
    if (certain) return stored;
    if (writes.length === 0 || !/^(?:this|self)$/.test(variable.name))
      return either([member(this.value(object), property, read), stored]);
    // What a constructor was given is configuration more often than input.
    return mapData(stored, (tainted) => (tainted.source === 'caller' ? { ...tainted, source: 'unknown' } : tainted));
  }

  private ofWrites(writes: Write[], variable: Variable): Value {
    const values = (appends: boolean) =>
      writes.filter((write) => Boolean(write.appends) === appends).map((write) => this.ofWrite(write, variable));
    return [...either(values(false)), ...values(true).flat()];
  }

  private ofWrite(write: Write, variable: Variable): Value {
    if (write.parameter) return this.ofParameter(write.parameter, write, variable);
    let value = this.written.get(write);
    if (value || !write.value) return value ?? [FIXED];
    const [first, ...rest] = write.path;
    const list = this.program.shape(write.value);
    const item = first !== undefined && !write.each && list.kind === 'list' ? list.items[Number(first)] : undefined;
    value = item
      ? destructured(this.value(item), rest, item)
      : destructured(this.value(write.value), write.path, write.value);
    if (write.each === 'key') value = keysOf(value);
    // The second of an entry is its value.
    if (write.each && first === '1') value = mapData(value, (tainted) => ({ ...tainted, part: undefined }));
    value = passing(this.guards.apply(value, write.value), write.value);
    value = trailing(value, { how: 'stored', node: write.value });
    this.written.set(write, value);
    return value;
  }

  private ofParameter({ fn, index }: NonNullable<Write['parameter']>, write: Write, variable: Variable): Value {
    const call = fn.parent?.type === 'arguments' ? this.program.shape(fn.parent.parent!) : undefined;
    if (call?.kind === 'call' && ITERATES.test(call.method)) {
      // `list.forEach(fn)`, or a library's `each(collection, fn)`, which also walks the keys of an object.
      const freestanding = call.args[1] === fn;
      const [collection] = present(freestanding ? call.args[0] : call.receiver);
      const position = index - Number(call.method === 'reduce');
      const step = { ...callStep('callback', call), node: write.site };
      if (collection && position === 0)
        return trailing(destructured(this.value(collection), write.path, collection), step);
      if (collection && position > 0) return freestanding ? trailing(keysOf(this.value(collection)), step) : [FIXED];
    }
    // Nothing enforces a declared type, so a number is still followed to the file's own callers.
    const isNumber = /^:? *(?:number|bigint|boolean|int|float|bool)$/.test(write.site.field('type')?.text ?? '');
    const source = isNumber ? 'unknown' : 'caller';
    return ofHandler(this.program, write, variable) ?? [origin(variable.name, variable, write.site, source)];
  }
}
