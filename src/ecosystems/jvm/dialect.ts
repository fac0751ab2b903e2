import type { SyntaxNode } from '../syntax/node.ts';
import { type Call, callOf, matcherClaim, rowOf, throwing } from '../syntax/assertion.ts';
import type { Dialect } from '../syntax/dialect.ts';

function annotationName(node: SyntaxNode): string {
  return node.type.endsWith('annotation') ? (node.field('name')?.text.replace(/.*\./, '') ?? '') : '';
}

/** The call that a fluent chain starts with. */
function headOf(call: Call): Call {
  const earlier = call.receiver && callOf(call.receiver);
  return earlier ? headOf(earlier) : call;
}

export const java: Dialect = {
  scope(node) {
    if (node.type !== 'class_declaration' && node.type !== 'method_declaration') return undefined;
    const [name, body] = [node.field('name')?.text, node.field('body')];
    if (!name || !body) return undefined;
    if (node.type === 'class_declaration') return { kind: 'suite', name, body };
    const annotations = node.children.find(({ type }) => type === 'modifiers')?.children ?? [];
    const annotated = annotations.some((each) =>
      /^(\w*Test|TestFactory|TestTemplate|Property)$/.test(annotationName(each)),
    );
    const isJUnit3 = name.startsWith('test') && node.parent?.parent?.field('superclass')?.text.endsWith('TestCase');
    return annotated || isJUnit3 ? { kind: 'test', name, body } : undefined;
  },
  mark(node) {
    const name = annotationName(node);
    if (/^(Disabled|Ignore)$/.test(name) || (name === 'Test' && /enabled\s*=\s*false/.test(node.text))) return 'skip';
    if (/^(Dis|En)abled\w/.test(name)) return 'conditional';
    const call = callOf(node);
    if (!call || !/^assum(e(True|False|That|NotNull)|ingThat)$/.test(call.name)) return undefined;
    return call.args[0]?.type === (call.name === 'assumeFalse' ? 'true' : 'false') ? 'skip' : 'conditional';
  },
  claims(node) {
    if (/^(Csv|Value)Source$/.test(annotationName(node))) {
      const rows = node.findAll('element_value_array_initializer')[0]?.children ?? [];
      return rows.map((row) => ({ node: row, claim: rowOf(row) }));
    }
    if (node.type === 'assert_statement') return matcherClaim('assert', [node.children.slice(0, 1)]);
    const call = callOf(node);
    if (!call) return undefined;
    const head = headOf(call);
    const operands = call.args.map((arg) => [arg]);
    if (head !== call) {
      // Each link of `assertThat(a).isNotNull().isEqualTo(b)` claims something of its own.
      const isClaim =
        /^(assertThat\w*|verify)$/.test(head.name) && !/^(as|describedAs|withFailMessage)$/.test(call.name);
      return isClaim ? matcherClaim(call.name, [head.args.slice(0, 1), ...operands]) : undefined;
    }
    if (call.name === 'assertThat') {
      // Hamcrest takes its matcher as the last argument.
      const matcher = call.args.length > 1 ? callOf(call.args.at(-1)!) : undefined;
      return matcher && matcherClaim(matcher.name.replace(/Value$/, ''), [operands.at(-2)!, matcher.args]);
    }
    if (call.name.startsWith('assertThrows')) return throwing(operands.slice(0, 1));
    if (!/^assert(?!That|All)[A-Z]/.test(call.name)) return undefined;
    const binary = /Equals|Same|Match/.test(call.name);
    // JUnit 4 takes a message first, and the expected value before the actual one.
    const hasMessage = call.args[0]?.type === 'string_literal' && call.args.at(-1)?.type !== 'string_literal';
    if (hasMessage && operands.length > (binary ? 2 : 1)) operands.shift();
    if (binary) operands.splice(0, 2, ...operands.slice(0, 2).toReversed());
    return matcherClaim(call.name, operands);
  },
};
