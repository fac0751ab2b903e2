import { afterBrace, before, type CodeSyntax, firstIn, inBraces, PROBE_VARIABLE } from '../syntax/code.ts';

const FUNCTION = /^(method|(compact_)?constructor)_declaration$/;
const BLOCK = /^(block|constructor_body|switch_block_statement_group)$/;
const FIRST_CALL = 'explicit_constructor_invocation';
const EMPTY_VALUES: Record<string, string> = {
  void_type: '',
  boolean_type: 'false',
  integral_type: '0',
  floating_point_type: '0',
};

export const code: CodeSyntax = {
  isInert: ({ type, text }) => type.endsWith('annotation') && /^@(Override|SuppressWarnings|Deprecated)\b/.test(text),
  functionOf: (node) => (FUNCTION.test(node.type) && node.field('body') ? node : undefined),
  probeAt(node) {
    const { type, parent, role, named } = node;
    if (!parent || !named || type === 'switch_label' || type === FIRST_CALL) return undefined;
    if (BLOCK.test(parent.type)) return before(node);
    const isBody = /^(if|for|enhanced_for|while|do)_statement$/.test(parent.type) && type !== 'block';
    return isBody && /^(consequence|alternative|body)$/.test(role ?? '') ? inBraces(node) : undefined;
  },
  probeAtEntry(definition) {
    const body = definition.field('body')!;
    const [first] = body.children;
    return first?.type === FIRST_CALL ? (call) => ({ start: first.end, open: ` ${call}; ` }) : afterBrace(body);
  },
  recording(root, { name, probes, path }) {
    const file = path === undefined ? `java.lang.System.getenv("${PROBE_VARIABLE}")` : JSON.stringify(path);
    const definition = `
final class ${name} {
  private static final boolean[] SEEN = new boolean[${probes}];
  static void at(int n) {
    if (SEEN[n]) return;
    SEEN[n] = true;
    try (java.io.FileOutputStream file = new java.io.FileOutputStream(${file}, true)) {
      file.write((n + " \\n").getBytes("UTF-8"));
    } catch (java.io.IOException error) {
      throw new java.lang.Error(error);
    }
  }
}
`;
    return { call: (probe) => `${name}.at(${probe})`, insertions: [{ start: root.end, open: definition }] };
  },
  emptied(definition) {
    if (definition.type !== 'method_declaration') return undefined;
    const value = EMPTY_VALUES[definition.field('type')!.type] ?? 'null';
    return firstIn(definition.field('body')!, ` if (true) return ${value}; `);
  },
};
