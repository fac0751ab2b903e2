import type { SyntaxNode } from '../syntax/node.ts';
import { callOf, condition, matcherClaim, rowOf, throwing } from '../syntax/assertion.ts';
import type { Dialect, MarkKind } from '../syntax/dialect.ts';

const SKIP =
  /^((pytest\.)?mark\.(skip|xfail)|pytest\.(skip|xfail)|(unittest\.)?(skip|expectedFailure|SkipTest)|self\.skipTest)$/;
const CONDITIONAL = /^((pytest\.)?mark\.skipif|pytest\.importorskip|(unittest\.)?skip(If|Unless))$/;

function mark(node: SyntaxNode): MarkKind | undefined {
  if (node.type === 'assignment') return node.normalized === '__test__ = False' ? 'skip' : undefined;
  const isReference = node.type === 'attribute' || node.parent?.type === 'decorator';
  if (node.role === 'function' || (node.type !== 'call' && !isReference)) return undefined;
  const name = (node.field('function') ?? node).text;
  if (!SKIP.test(name) && !CONDITIONAL.test(name)) return undefined;
  const [first] = callOf(node)?.args ?? [];
  // Inside `pytest.param(…, marks=…)` it is one row that is skipped.
  if (node.closest('keyword_argument')?.field('name')?.text === 'marks') return 'conditional';
  if (CONDITIONAL.test(name))
    return first?.type === (name.endsWith('Unless') ? 'false' : 'true') ? 'skip' : 'conditional';
  return name.endsWith('mark.xfail') && first && !/^(keyword_argument|true)$/.test(first.type) ? 'conditional' : 'skip';
}

export const python: Dialect = {
  scope(node) {
    // A definition's decorators belong to it.
    const definition = node.type === 'decorated_definition' ? node.field('definition') : node;
    if (!definition?.type.endsWith('_definition') || node.role === 'definition') return undefined;
    const [name, body] = [definition.field('name')?.text, definition.field('body')];
    if (!name || !body) return undefined;
    if (definition.type === 'class_definition') {
      const collected = name.startsWith('Test') || definition.field('superclasses') !== undefined;
      return { kind: collected ? 'suite' : 'helper', name, body };
    }
    const isFixture = node.children.some((part) => part.type === 'decorator' && part.text.includes('fixture'));
    return name.startsWith('test') && !isFixture && !node.closest('function_definition')
      ? { kind: 'test', name, body }
      : undefined;
  },
  mark,
  claims(node) {
    if (node.type === 'assert_statement') return condition(node.children.slice(0, 1), true);
    const call = callOf(node);
    if (!call) return undefined;
    const operands = call.args.map((arg) => [arg]);
    if (call.name === 'parametrize' && /^(list|tuple)$/.test(call.args[1]?.type ?? '')) {
      return call.args[1]!.children.map((row) => ({ node: row, claim: rowOf(row) }));
    }
    if (/^(raises|warns|assert(Raises|Warns)Regexp?)$/.test(call.name)) return throwing(operands.slice(0, 2));
    if (/^assert(Raises|Warns)$/.test(call.name)) return throwing(operands.slice(0, 1));
    if (/^assert_(not_)?(called|awaited|any_call|has_calls)/.test(call.name) && call.receiver) {
      const matcher = /with$|call$|calls$/.test(call.name)
        ? 'calledWith'
        : call.name.includes('not_')
          ? 'zero'
          : 'called';
      return matcherClaim(matcher, [[call.receiver], call.args]);
    }
    return /^assert[A-Z_]/.test(call.name) ? matcherClaim(call.name, operands) : undefined;
  },
};
