import type { SyntaxNode } from '../syntax/node.ts';
import { callOf, type Claim, matcherClaim, rowOf, throwing } from '../syntax/assertion.ts';
import type { Dialect, MarkKind } from '../syntax/dialect.ts';

interface Link {
  name: string;
  args?: readonly SyntaxNode[];
}

/** `expect(a).not.toBe(b)` as its names, each with the arguments that it is called with. */
function chainOf(node: SyntaxNode | undefined): Link[] {
  if (node?.type === 'identifier' || node?.type === 'this') return [{ name: node.text }];
  if (node?.type === 'member_expression') {
    return [...chainOf(node.field('object')), { name: node.field('property')?.text ?? '' }];
  }
  if (node?.type !== 'call_expression') return [{ name: '' }];
  const links = chainOf(node.field('function'));
  links.at(-1)!.args ??= node.field('arguments')?.children ?? [];
  return links;
}

/** The outermost node of a chain, so that each is read once. */
function isChainEnd(node: SyntaxNode): boolean {
  const isLink = node.type === 'call_expression' || node.type === 'member_expression';
  return isLink && node.role !== 'function' && node.role !== 'object';
}

const TEST = /^[xf]?(it|test|specify)$/;
const SUITE = /^[xf]?(describe|suite|context)$/;
const MODIFIER =
  /^(skip|only|todo|fixme|fail(s|ing)?|each|for|skipIf|runIf|concurrent|sequential|serial|parallel|describe|ignore)$/;
const isFunction = (node: SyntaxNode) => /^(arrow_function|function_expression|generator_function)$/.test(node.type);

/** The links of a call that declares a test or a suite, from the declaring name on. */
function declarationOf(node: SyntaxNode): Link[] | undefined {
  if (node.type !== 'call_expression' || !isChainEnd(node)) return undefined;
  const links = chainOf(node);
  const at = links.findIndex(({ name }) => TEST.test(name) || SUITE.test(name));
  const args = callOf(node)?.args ?? [];
  if (at < 0 || at > 1 || !links.slice(at + 1).every(({ name }) => MODIFIER.test(name))) return undefined;
  // `pattern.test(text)` declares nothing, and neither does Playwright's `test.skip(condition)` inside a test.
  return args.some(isFunction) || (at === 0 && args[0]?.type.endsWith('string')) ? links.slice(at) : undefined;
}

function optionMark(options: SyntaxNode | undefined): MarkKind | undefined {
  for (const option of options?.children ?? []) {
    const key = (option.field('key') ?? option).normalized;
    const value = option.field('value')?.type;
    if (value === 'false') continue;
    if (key === 'only') return 'focus';
    if (/^(skip|todo|ignore|fails|expectFailure)$/.test(key))
      return /^(true|string)$/.test(value ?? '') ? 'skip' : 'conditional';
  }
  return undefined;
}

function mark(node: SyntaxNode): MarkKind | undefined {
  const links = declarationOf(node);
  const call = callOf(node);
  if (!links) {
    if (!call || !/^(skip|todo|fixme)$/.test(call.name)) return undefined;
    if (!/^(this|t|ctx|context|test)$/.test(call.receiver?.text ?? '')) return undefined;
    return /^(string|true)$/.test(call.args[0]?.type ?? 'true') ? 'skip' : 'conditional';
  }
  const has = (pattern: RegExp) => links.some(({ name }) => pattern.test(name));
  if (has(/^(only|fit|fdescribe|ftest)$/)) return 'focus';
  if (has(/^(x\w+|skip|todo|fixme|ignore|fail(s|ing)?)$/) || (call?.args.length === 1 && !isFunction(call.args[0]!)))
    return 'skip';
  const guard = links.find(({ name }) => /^(skipIf|runIf)$/.test(name));
  if (guard) return guard.args?.[0]?.type === `${guard.name === 'skipIf'}` ? 'skip' : 'conditional';
  return optionMark(call?.args.find(({ type }) => type === 'object'));
}

/** The assertions that tap, tape and AVA put on a test's context. */
const ON_CONTEXT =
  /^(ok|notOk|true|false|truthy|falsy|is|not|(not)?(strict|deep|loose)*(equals?|same|strict)|(not)?(match|regex)\w*|like|has\w*|type|error|ifError|throws\w*|rejects|resolves|doesNotThrow|notThrows\w*|snapshot)$/i;
const BARE = /^((not)?(deep)?(strict)?Equal|ok|assert\w*|expect[A-Z]\w*)$/i;
const THROWS = /^(to)?(throw(s|sAsync|Error\w*)?|rejects|rejectedWith)$/i;

function assertion(node: SyntaxNode): Claim | undefined {
  const links = chainOf(node);
  const last = links.at(-1)!;
  const operands = (last.args ?? []).map((arg) => [arg]);
  const negated = links.slice(0, -1).some(({ name }) => name === 'not');
  const should = links.findIndex(({ name }) => name === 'should');
  const expect = links.findIndex(({ name, args }, at) => at < 2 && /^(expect|soft|expectTypeOf)$/.test(name) && args);
  if ((expect >= 0 && links.length > expect + 1) || should > 0) {
    let subject = should > 0 ? node : links[expect]?.args?.[0];
    const isShould = (each: SyntaxNode) => each.field('property')?.text === 'should';
    while (should > 0 && subject && !isShould(subject)) subject = subject.field('function') ?? subject.field('object');
    const actual = should > 0 ? subject?.field('object') : subject;
    if (THROWS.test(last.name) && !negated) return throwing(operands);
    return matcherClaim(last.name, [actual ? [actual] : [], ...operands], negated);
  }
  if (!last.args) return undefined;
  // supertest: `request(app).get('/').expect(200)`.
  if (last.name === 'expect' && links.length > 2) {
    const all = links.flatMap(({ name, args = [] }) =>
      name === 'expect' ? args.filter((arg) => !/^(done|cb)$/.test(arg.text)) : [],
    );
    return {
      ...throwing(all.filter((arg) => !isFunction(arg)).map((arg) => [arg])),
      subject: 'the response',
      strength: undefined,
    };
  }
  const owners = links
    .slice(0, -1)
    .map(({ name }) => name)
    .join('.');
  const onContext = /^(t|tap|ct|st|tt)$/.test(owners) && ON_CONTEXT.test(last.name);
  if (!onContext && !/(^|\.)assert(\.strict)?$/.test(owners) && !(owners === '' && BARE.test(last.name)))
    return undefined;
  if (/^(fail|plan|expect)$/.test(last.name)) return undefined;
  if (THROWS.test(last.name)) return throwing(operands.slice(1, 2));
  return matcherClaim(onContext && last.name === 'error' ? 'ifError' : last.name, operands);
}

export const javascript: Dialect = {
  scope(node) {
    const links = declarationOf(node);
    const args = links && callOf(node)?.args;
    if (!links || !args?.[0]) return undefined;
    const name = isFunction(args[0]) ? (args[0].field('name')?.text ?? '') : args[0].text.replace(/^["'`]|["'`]$/g, '');
    const kind = links.some((link) => SUITE.test(link.name)) ? 'suite' : 'test';
    return { kind, name, body: args.findLast(isFunction)?.field('body') ?? args.at(-1)! };
  },
  mark,
  claims(node) {
    if (!isChainEnd(node)) return undefined;
    const table = declarationOf(node)?.find(({ name }) => name === 'each' || name === 'for')?.args?.[0];
    return table?.type === 'array' ? table.children.map((row) => ({ node: row, claim: rowOf(row) })) : assertion(node);
  },
};
