import type { SyntaxNode } from './node.ts';

/** How much an assertion pins down. `any` accepts whatever is not one value; `none` cannot fail. */
export const STRENGTH = { none: 0, any: 1, partial: 2, exact: 3, strict: 4 } as const;

/** An expression. Inside a macro there is no tree, so it is a run of tokens. */
export type Operand = readonly SyntaxNode[];

/** What an assertion says, whatever library it is written in. */
export interface Claim {
  /** `row` is a case of a table-driven test. `value` is a variable that holds an expected value. */
  kind: 'assertion' | 'row' | 'value';
  /** The expression under test. */
  subject: string;
  expected: string;
  /** The constants that `expected` is made of. */
  constants: string[];
  /** Undefined for a matcher that is not known. */
  strength: number | undefined;
}

const LITERAL =
  /^(number|integer|float|true|false|null|nil|none|undefined|regex|(template_)?string|text_block|\w+_literal)$/;
const COMPOSITE = /^(composite|func|class)_literal$/;
const NAMED_CONSTANT = /^(\w+ (\.|::) )*[A-Z]\w*$/;
export const EXPECTED_NAME = /^(\w+ \. )?(want|expect|exp$|golden)\w*$/i;

const textOf = (operand: Operand) =>
  operand
    .map((node) => node.normalized)
    .filter(Boolean)
    .join(' ');

function constantsOf(operand: Operand): string[] {
  const found: string[] = [];
  for (const root of operand) {
    root.walk((node) => {
      if (node.role === 'key' || !node.named) return false;
      if (!LITERAL.test(node.type) || COMPOSITE.test(node.type)) return true;
      const sign = node.parent?.text.startsWith(`-${node.text}`) ? '-' : '';
      found.push(
        sign +
          node.text
            .replace(/^[a-z]{0,2}["'`]+|["'`]+$|\\(?=["'])/gi, '')
            .replace(/\s+/g, ' ')
            .toLowerCase(),
      );
      return false;
    });
  }
  return found;
}

function isConstant(operand: Operand): boolean {
  let constant = true;
  for (const root of operand) {
    root.walk((node) => {
      if (node.role === 'key' || node.role === 'type') return false;
      constant &&= !/^(identifier|this|self|shorthand_property_identifier)$/.test(node.type);
      return constant;
    });
  }
  return constant;
}

function looksExpected(operand: Operand): boolean {
  const text = textOf(operand);
  return isConstant(operand) || EXPECTED_NAME.test(text) || (NAMED_CONSTANT.test(text) && !/^[a-z]{1,3} /.test(text));
}

export function claimOf(kind: Claim['kind'], subject: string, expected: Operand, strength?: number): Claim {
  const text = textOf(expected);
  return { kind, subject, expected: text, constants: constantsOf(expected), strength };
}

function truth(subject: Operand, holds: boolean): Claim {
  const strength = isConstant(subject) ? STRENGTH.none : STRENGTH.any;
  return { kind: 'assertion', subject: textOf(subject), expected: `${holds}`, constants: [`${holds}`], strength };
}

const WILDCARD = /\b(expect \. (any|anything|\w+Containing|stringMatching|closeTo)|ANY|approx|mock \. Anything)\b/;

/** Libraries differ on which side is expected, and people mix them up, so a constant side decides. */
function comparison(actual: Operand, expected: Operand, strength: number | undefined, extra: Operand = []): Claim {
  const [subject, value] = looksExpected(actual) && !looksExpected(expected) ? [expected, actual] : [actual, expected];
  const text = textOf(value);
  if (/^(true|false)$/i.test(text) && (strength ?? 0) >= STRENGTH.exact) return condition(subject, /true/i.test(text));
  const vacuous = isConstant(subject) || textOf(subject) === text;
  const capped = strength !== undefined && WILDCARD.test(text) ? Math.min(strength, STRENGTH.partial) : strength;
  return claimOf('assertion', textOf(subject), [...value, ...extra], vacuous ? STRENGTH.none : capped);
}

const WRAPPER = /^(parenthesized_expression|binary_expression|unary_expression|(comparison|boolean|not)_operator)$/;

/** What it means to assert that an expression `holds`, or that it does not. */
export function condition(operand: Operand, holds: boolean): Claim {
  const [first] = operand;
  if (operand.length === 1 && first && WRAPPER.test(first.type)) {
    const inner =
      first.type === 'parenthesized_expression' ? first.children : first.parts.filter((part) => !part.isComment);
    return condition(inner, holds);
  }
  const find = (operator: RegExp) => operand.findIndex((node) => !node.named && operator.test(node.type));
  const either = find(holds ? /^(\|\||or)$/ : /^(&&|and)$/);
  if (either > 0) {
    const left = condition(operand.slice(0, either), holds);
    const vacuous = condition(operand.slice(either + 1), holds).strength === STRENGTH.none;
    return { ...left, strength: Math.min(left.strength ?? STRENGTH.any, vacuous ? STRENGTH.none : STRENGTH.any) };
  }
  const both = find(/^(\|\||or|&&|and)$/);
  if (both > 0) {
    const left = condition(operand.slice(0, both), holds);
    return { ...left, expected: `${left.expected} ${textOf(operand.slice(both))}` };
  }
  const equality = find(/^([=!]==?|is( not)?)$/);
  const at = equality > 0 ? equality : find(/^([<>]=?|(not )?in)$/);
  if (at > 0) {
    const operator = operand[at]!.type;
    const [left, right] = [
      operand.slice(0, at),
      operand.slice(at + 1).filter((node) => node.named || node.type !== operator),
    ];
    if (equality > 0)
      return comparison(left, right, /^(=|is$)/.test(operator) === holds ? STRENGTH.exact : STRENGTH.any);
    return comparison(left, right, STRENGTH.partial);
  }
  if (first && operand.length > 1 && /^(!|not)$/.test(first.type)) return condition(operand.slice(1), !holds);
  const call = operand.length === 1 && first ? callOf(first) : undefined;
  const strength = call && strengthOf(call.name);
  if (call && strength !== undefined && strength >= STRENGTH.partial) {
    const [left, right] = call.args.length === 1 && call.receiver ? [call.receiver, ...call.args] : call.args;
    if (left && right) return comparison([left], [right], holds ? strength : STRENGTH.any);
  }
  return truth(operand, holds);
}

/** Matchers by their name, without `assert`, `to be` and the like. The first pattern that fits counts. */
const MATCHERS: [RegExp, number][] = [
  [/^(defined|exists?|instance(of)?|type(of)?|an?|called|notnull|notnil|notnone|any|error)$/, STRENGTH.any],
  [/almost|close|approx|indelta|inepsilon|within|greater|less|above|below|least|most|between/, STRENGTH.partial],
  [/snapshot/, STRENGTH.exact],
  [/contain|includ|match|regex|subset|like|prefix|suffix|(starts?|ends?)with|^(in|has|property)$/, STRENGTH.partial],
  [/strict/, STRENGTH.strict],
  [/equal|^(|eq|eql|same|sameas|exactly|jsoneq|len|length|size|calledwith|calledtimes)$/, STRENGTH.exact],
  [/^(null|nil|none|undefined|empty|zero|nan)$/, STRENGTH.exact],
];

function stemOf(matcher: string): string {
  return matcher
    .replace(/^(assert_?)?(to(?=[A-Z]))?([Hh]ave(?=[A-Z]))?(Be(en)?(?=[A-Z]|$))?([Ii]s(?=[A-Z]|$))?/, '')
    .replace(/[_!]/g, '')
    .toLowerCase();
}

function strengthOf(matcher: string): number | undefined {
  const stem = stemOf(matcher);
  if (/^(not|ne$|doesnot)/.test(stem)) return STRENGTH.any;
  return MATCHERS.find(([pattern]) => pattern.test(stem))?.[1];
}

const VAGUE_ERROR = /^((Base|Runtime)?Exception|Error|Throwable)( \. class)?$/;

/** An expected failure. The more that is said about the error, the stronger it is. */
export function throwing(error: Operand[]): Claim {
  const details = error.filter((operand) => !VAGUE_ERROR.test(textOf(operand)));
  const named = details.length === 1 && NAMED_CONSTANT.test(textOf(details[0]!).replace(/ \. class$/, ''));
  const strength = details.length === 0 ? STRENGTH.any : named ? STRENGTH.partial : STRENGTH.exact;
  return claimOf('assertion', 'the error', details.flat(), strength);
}

/** What a named matcher claims. Operands are the actual value, the expected one, then a tolerance or a message. */
export function matcherClaim(
  matcher: string,
  [actual = [], expected = [], third = []]: Operand[],
  negated = false,
): Claim {
  const stem = stemOf(matcher);
  if (/^(ok|true|truthy|assert)$/.test(stem) || matcher === 'assert') return condition(actual, !negated);
  if (/^(notok|false|falsy)$/.test(stem)) return condition(actual, negated);
  const strength = negated ? STRENGTH.any : strengthOf(matcher);
  const unary = /^(not)?(null|nil|none|undefined|defined|empty|zero|nan|exists?|called|error)$|^(no|if)error$/.test(
    stem,
  );
  if (unary || expected.length === 0) {
    const name = `${negated ? 'not ' : ''}${stem}`;
    return {
      ...truth(actual, true),
      expected: name,
      constants: [],
      strength: isConstant(actual) ? STRENGTH.none : strength,
    };
  }
  const tolerance = /^(\w+ = )?[\d.]+(e-?\d+)?[fd]?$/i.test(textOf(third)) ? third : [];
  const tolerant = tolerance.length > 0 && strength !== undefined ? Math.min(strength, STRENGTH.partial) : strength;
  return comparison(actual, expected, tolerant, tolerance);
}

export interface Call {
  /** The last name before the arguments. */
  name: string;
  receiver: SyntaxNode | undefined;
  args: readonly SyntaxNode[];
}

/** A call in any of the grammars. */
export function callOf(node: SyntaxNode): Call | undefined {
  if (!/^(call|call_expression|method_invocation)$/.test(node.type)) return undefined;
  const callee = node.field('function') ?? node;
  const member = callee.field('property') ?? callee.field('attribute') ?? callee.field('field') ?? callee.field('name');
  return {
    name: member?.text ?? (callee.type === 'identifier' ? callee.text : ''),
    receiver: member && (callee.field('object') ?? callee.field('operand') ?? callee.field('value')),
    args: node.field('arguments')?.children ?? [],
  };
}

/** The rows of a table-driven test. A row is known by its first cell. */
export function rowOf(row: SyntaxNode): Claim {
  const cells = (callOf(row)?.args ?? row.children).filter(() => !LITERAL.test(row.type));
  return claimOf('row', (cells[0] ?? row).normalized, cells.slice(1), STRENGTH.exact);
}
