import type { SyntaxNode } from '../syntax/node.ts';
import { callOf, condition, matcherClaim, rowOf } from '../syntax/assertion.ts';
import type { Dialect } from '../syntax/dialect.ts';

const CONTEXT = /^(t|tb|tt|b|f|\w+\.T\(\))$/;

function failsTheTest(block: SyntaxNode | undefined): boolean {
  const statements = block?.children.flatMap((child) => (child.type === 'statement_list' ? child.children : [child]));
  return (statements ?? []).some(({ children: [expression] }) => {
    const call = expression && callOf(expression);
    return call && /^(Error|Fatal|Fail)(f|Now)?$/.test(call.name) && CONTEXT.test(call.receiver?.text ?? '');
  });
}

export const go: Dialect = {
  mayHoldTests: (path) => path.endsWith('_test.go'),
  scope(node) {
    const call = callOf(node);
    const subtest = call?.name === 'Run' && call.args[1]?.type === 'func_literal' ? call.args : undefined;
    const isDeclaration = node.type === 'function_declaration' || node.type === 'method_declaration';
    const name = subtest?.[0]?.text.replaceAll('"', '') ?? (isDeclaration ? node.field('name')?.text : undefined);
    const body = (subtest?.[1] ?? node).field('body');
    const isTest = subtest ?? (/^(Test|Fuzz|Example)(?![a-z])/.test(name ?? '') && name !== 'TestMain');
    return name && body && isTest ? { kind: 'test', name, body } : undefined;
  },
  mark(node) {
    if (node.type === 'package_clause') {
      const constraint = node.parent?.parts.find((part) => part.isComment && part.text.startsWith('//go:build '));
      return constraint && (/^\S+ ignore\b/.test(constraint.text) ? 'skip' : 'conditional');
    }
    const call = callOf(node);
    return call && /^Skip(f|Now)?$/.test(call.name) && CONTEXT.test(call.receiver?.text ?? '') ? 'skip' : undefined;
  },
  claims(node) {
    const test = node.type === 'if_statement' ? node.field('condition') : undefined;
    if (test && failsTheTest(node.field('consequence'))) return [{ node: test, claim: condition([test], false) }];
    if (
      node.type === 'composite_literal' &&
      /^(\[\]|map\[\w+\])\*?(struct|\w*([cC]ase|[tT]est))/.test(node.field('type')?.text ?? '')
    ) {
      return (node.field('body')?.children ?? []).map((row) => ({
        node: row,
        claim: rowOf(row.type === 'literal_element' ? (row.children[0] ?? row) : row),
      }));
    }
    const call = callOf(node);
    if (!call || !/^(assert|require|is|\w+\.(Assert|Require)\(\))$/.test(call.receiver?.text ?? '')) return undefined;
    if (/^(New|Fail\w*)$/.test(call.name)) return undefined;
    const operands = call.args.filter((arg, at) => at > 0 || !CONTEXT.test(arg.text)).map((arg) => [arg]);
    // testify takes the expected value first.
    if (/^(Not)?(Equal|Exactly|Same|JSONEq|InDelta|InEpsilon|Regexp)(Values)?f?$/.test(call.name)) {
      operands.splice(0, 2, ...operands.slice(0, 2).toReversed());
    }
    return matcherClaim(call.name.replace(/(?<!O)f$/, ''), operands);
  },
};
