import { addTo } from '../../../base/group-by.ts';
import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Call, present } from '../code/dialect.ts';
import { wordsOf } from '../code/names.ts';
import { tokensStopped } from '../regex/language.ts';
import { type SinkKind, dataOf, type Sanitizer, FIXED } from './tainted-value.ts';
import { MARK, tokenOf } from './sanitizers.ts';
import { constantsOf, literalOf, type Reader, regexUse } from './reader.ts';

/** A test of some expressions that keeps dangerous values out. */
export interface Check extends Sanitizer {
  subjects: SyntaxNode[];
}

const VALIDATOR =
  /\b(?:valid|invalid|validate|validator|safe|unsafe|allowed|(?:white|allow|black|block|deny) ?list(?:ed)?|malicious|dangerous|illegal|forbidden|polluted|pollution|traversal|suspicious)\b/;
const LIKELY_VALIDATOR = /^(?:assert|check|ensure|verify) (?!exist|dir|is |equal|type|string|object|array|output|call)/;
const OF_SENDER =
  /\b(?:auth\w*|session|token|jwt|csrf|signature|key|login|logged|user|admin|owner\w*|roles?|permissions?|access|allowed|origin|limit)\b/;
const NUMBER_TEST =
  /^(?:isNaN|isFinite|isInteger|isSafeInteger|isNumber|isNumeric|isInt|isIP(?:v[46])?|isUUID|isdigit|isdecimal|isnumeric|isalnum|isalpha|isidentifier)$/;
const CONTAINMENT =
  /\b(?:inside|within|outside|sub ?(?:path|dir|directory)|in (?:cwd|dir|directory|folder|root)|relative to|commonpath|commonprefix|contains path)\b/;
const PATH_WORD =
  /\b(?:path|dir|directory|dirname|root|base|dest|destination|folder|cwd|resolved?|realpath|abspath|(?:file|base|root)(?:path|dir|name))\b/;
const ENDS_IN_SEPARATOR = /(?:\bsep\}?|\/)['"`)]*$/;
const OWN_TEST = /^has ?own|^has$|^hasattr$/;
const EQUALITY = /^(?:===?|!==?)$/;
export const LEAST_LENGTH_LIMIT = 32;
const MOST_DEPTH = 3;

export function isValidatorName(name: string): boolean {
  const words = wordsOf(name);
  return VALIDATOR.test(words) || LIKELY_VALIDATOR.test(words);
}

function check(node: SyntaxNode, subjects: SyntaxNode[], stops: string[], only?: SinkKind[]): Check[] {
  return stops.length > 0 ? [{ node, how: 'check', subjects, stops, only }] : [];
}

/** Reads what conditions test, through the file's own predicates. */
export class Checks {
  private readonly reader: Reader;
  private readonly known = new Map<SyntaxNode, Check[]>();
  private readonly testsByFunction = new Map<SyntaxNode, SyntaxNode[]>();

  constructor(reader: Reader) {
    this.reader = reader;
    const { program } = reader;
    for (const { test } of program.branches) addTo(this.testsByFunction, program.functionOf(test), test);
  }

  /** The checks anywhere in a condition. */
  in(node: SyntaxNode, depth = 0): Check[] {
    let found = this.known.get(node);
    if (!found) {
      this.known.set(node, []);
      this.known.set(node, (found = this.read(node, depth)));
    }
    return found;
  }

  /** The checks that a function of this file makes, taken as checks of `subjects` made at `node`. */
  through(fn: SyntaxNode, node: SyntaxNode, subjects: SyntaxNode[], depth = 0): Check[] {
    if (depth >= MOST_DEPTH || fn.contains(node)) return [];
    const tests = [...(this.testsByFunction.get(fn) ?? []), ...(this.reader.program.returns.get(fn) ?? [])];
    const inner = tests.flatMap((test) => this.in(test, depth + 1));
    // What a function tests besides its arguments says nothing about them.
    const ofArguments = inner.filter((found) =>
      found.subjects.some((subject) =>
        dataOf(this.reader.value(subject)).some((tainted) => tainted.root?.writes[0]?.parameter?.fn === fn),
      ),
    );
    return ofArguments.slice(0, 12).flatMap(({ stops, only }) => check(node, subjects, stops, only));
  }

  private read(wrapped: SyntaxNode, depth: number): Check[] {
    const { program, names } = this.reader;
    if (wrapped.parent?.type === 'switch_statement') return this.ofSwitch(wrapped, wrapped.parent);
    const node = program.dialect.unwrap(wrapped);
    const shape = program.shape(node);
    if (shape.kind === 'name') {
      // A condition that was given a name first. Any other use of a name is an operand.
      const operand = /argument|member|attribute|subscript/.test(wrapped.parent?.type ?? '');
      const defined = operand ? node : names.definition(node);
      return defined === node || !/call|operation|choice/.test(program.shape(defined).kind)
        ? []
        : this.in(defined, depth);
    }
    const own =
      shape.kind === 'call'
        ? this.ofCall(shape, depth)
        : shape.kind === 'operation'
          ? this.ofComparison(node, shape.operator, shape.operands)
          : [];
    return [...own, ...node.children.flatMap((child) => this.in(child, depth))].slice(0, 32);
  }

  /** Its cases name what is refused, or its default refuses all else. */
  private ofSwitch(subject: SyntaxNode, statement: SyntaxNode): Check[] {
    const cases = statement.field('body')?.children ?? [];
    const labels = cases.map((one) => tokenOf(literalOf(this.reader, one.field('value')) ?? ''));
    const refused = present(...labels).filter((token) => token.length > 1);
    const closed = cases.some((one) => !one.field('value') && /^(?:throw|return)/.test(one.children[0]?.type ?? ''));
    return check(subject, [subject], closed ? [MARK.all] : refused);
  }

  private ofComparison(node: SyntaxNode, operator: string, [left, right]: SyntaxNode[]): Check[] {
    if (!left || !right) return [];
    if (operator === 'in' || operator === 'not in') return this.ofMembership(node, right, left);
    return [[left, right] as const, [right, left] as const].flatMap(([subject, other]) => {
      if (/^[<>]=?$/.test(operator)) {
        const measured =
          /^(.+)\.length$|^len\(/.test(subject.text) &&
          Number(literalOf(this.reader, other)?.replaceAll('_', '') ?? Infinity) >= LEAST_LENGTH_LIMIT;
        const named = literalOf(this.reader, other) !== undefined || /max|limit|\d \* \d/i.test(other.text);
        return measured && named ? check(node, [subject], [MARK.short]) : [];
      }
      if (!EQUALITY.test(operator)) return [];
      const text = literalOf(this.reader, other);
      if (text === 'number' && subject.text.startsWith('typeof')) return check(node, [...subject.children], [MARK.all]);
      if (/\.(?:substr|substring|slice)\(0,.*\.length\)$/.test(subject.text))
        return this.ofPrefix(node, subject, other);
      if (/^(?:\w+\.)+prototype$/.test(other.text) && !/proto/i.test(subject.text))
        return check(node, [subject], ['__proto__']);
      const token = tokenOf(text ?? '');
      return token && token.length > 1 ? check(node, [subject], [token]) : [];
    });
  }

  /** `whole` holds `item`: a list that allows or refuses it, or a text that is searched for something dangerous. */
  private ofMembership(node: SyntaxNode, whole: SyntaxNode, item: SyntaxNode): Check[] {
    const sought = constantsOf(this.reader, item);
    if (sought.length > 0) return check(node, [whole], present(...sought.map(tokenOf)));
    const table = this.reader.program.shape(this.reader.names.definition(whole));
    const listed =
      table.kind === 'record' ? present(...table.entries.map((entry) => entry.name)) : constantsOf(this.reader, whole);
    const refused = present(...listed.map(tokenOf));
    if (refused.some((token) => token.length > 1 && !/^(?:file|data):/.test(token)) || refused.length > 2)
      return check(node, [item], refused);
    const constant = listed.length > 1 || (listed[0] === FIXED && /^[A-Z_]+$/.test(whole.text));
    return constant || VALIDATOR.test(wordsOf(whole.text)) ? check(node, [item], [MARK.all]) : [];
  }

  private ofPrefix(node: SyntaxNode, subject: SyntaxNode, prefix: SyntaxNode): Check[] {
    const text = literalOf(this.reader, prefix);
    if (text !== undefined && !/^\/\w/.test(text))
      return check(
        node,
        [subject],
        present(tokenOf(text)).filter((token) => token.length > 1),
      );
    const refused = present(...constantsOf(this.reader, prefix).map(tokenOf)).filter((token) => token.length > 1);
    if (refused.length > 0) return check(node, [subject], refused);
    const described = `${node.text} ${this.reader.names.definition(subject).text.slice(0, 200)}`;
    if (text === prefix.text.slice(1, -1) || !PATH_WORD.test(wordsOf(described))) return [];
    const closed = ENDS_IN_SEPARATOR.test(this.reader.names.definition(prefix).text);
    return check(node, [subject], closed ? [MARK.inside, MARK.separator] : [MARK.inside]);
  }

  /** An object's own keys include `__proto__` when it was parsed, so only a test against another object helps. */
  private ofOwnKey(node: SyntaxNode, [object, key]: SyntaxNode[]): Check[] {
    if (!object || !key) return [];
    const holders = dataOf(this.reader.value(object));
    const enumerated = dataOf(this.reader.value(key)).some(
      (tainted) => tainted.part === 'key' && holders.some((holder) => holder.root === tainted.root),
    );
    return enumerated ? [] : check(node, [key], [MARK.own]);
  }

  private ofCall(call: Call, depth: number): Check[] {
    const { node, method, receiver, args } = call;
    const [first] = args;
    const subjects = present(...args, receiver);
    const use = regexUse(this.reader, call);
    if (use) return use.use === 'test' ? check(node, [use.subject], tokensStopped(use.regex, 'test')) : [];
    if (NUMBER_TEST.test(method))
      return check(
        node,
        subjects.filter((subject) => !/^[\w.]*parse(?:Int|Float)\(/.test(subject.text)),
        [MARK.all],
      );
    if (method === 'isinstance')
      return /^int$/.test(args[1]?.text ?? '') ? check(node, args.slice(0, 1), [MARK.all]) : [];
    if (receiver && first) {
      const atStart = /^(?:indexOf|lastIndexOf|find)$/.test(method) && /[=!]= ?0$/.test(node.parent?.text ?? '');
      if (atStart || /^starts[wW]ith$/.test(method)) return this.ofPrefix(node, receiver, first);
      if (/^(?:includes|indexOf|has|contains|search|match)$/.test(method)) {
        return args[1] && this.reader.names.isImported(receiver)
          ? this.ofMembership(node, first, args[1])
          : this.ofMembership(node, receiver, first);
      }
      if (method === 'test') return check(node, args, [MARK.all]);
    }
    const words = wordsOf(method === 'call' ? (receiver?.text.split('.').at(-1) ?? '') : method);
    if (OWN_TEST.test(words)) return this.ofOwnKey(node, args.length === 1 ? present(receiver, first) : args);
    const predicate =
      /^(?:some|every|find)$/.test(method) && first && this.reader.program.shape(first).kind === 'name'
        ? first
        : call.callee;
    const fn = this.reader.names.localFunction(predicate);
    const inner = fn ? this.through(fn, node, subjects, depth) : [];
    if (inner.length > 0) return inner;
    if (CONTAINMENT.test(words)) return check(node, subjects, [MARK.inside, MARK.separator]);
    if (!isValidatorName(method)) return [];
    // A check of who sends a request says nothing of what it holds.
    const tested = OF_SENDER.test(words) ? args.filter(({ text }) => !/^(?:req|request|ctx)$/.test(text)) : args;
    return check(node, tested, [MARK.all]);
  }
}
