import { type CodeSyntax, type Probe, PROBE_VARIABLE, replacing } from '../syntax/code.ts';
import type { SyntaxNode } from '../syntax/node.ts';

const COMPOUND = /^(if|for|while|try|with|match)_statement$|_definition$/;
const DECLARATION = /^((future_)?import(_from)?_statement|class_definition|(global|nonlocal)_statement)$/;

const isDocstring = ({ type, children }: SyntaxNode) =>
  type === 'expression_statement' && children.length === 1 && children[0]!.type === 'string';

/** The annotations of a class declare the fields of a dataclass or a model, so they count. */
function isInert(node: SyntaxNode): boolean {
  if (node.type === '->' || node.type === 'type_parameter' || isDocstring(node)) return true;
  if (node.type === 'if_statement') return /^(\w+\.)?TYPE_CHECKING$/.test(node.field('condition')!.text);
  if (node.type === 'import_from_statement') return /^typing(_extensions)?$/.test(node.field('module_name')!.text);
  return node.type === 'type' && node.closest('function_definition', 'class_definition')?.type !== 'class_definition';
}

function indentOf(node: SyntaxNode): string {
  let root = node;
  while (root.parent) root = root.parent;
  const head = root.text.slice(0, node.start - root.start);
  return head.slice(head.lastIndexOf('\n') + 1);
}

const before =
  (node: SyntaxNode): Probe =>
  (call) => ({ start: node.start, open: COMPOUND.test(node.type) ? `${call}\n${indentOf(node)}` : `${call}; ` });

const around =
  ({ start, end }: SyntaxNode): Probe =>
  (call) => ({ start, open: `(${call}, (`, end, close: '\n))[1]' });

function probeAtEntry(definition: SyntaxNode): Probe {
  const body = definition.field('body')!;
  if (definition.type === 'lambda') return around(body);
  const first = body.children.find((statement) => !isDocstring(statement));
  return first ? before(first) : (call) => ({ start: body.children.at(-1)!.end, open: `; ${call}` });
}

export const code: CodeSyntax = {
  isInert,
  functionOf(node) {
    const inner = node.type === 'decorated_definition' ? node.field('definition')! : node;
    return inner.named && /^(function_definition|lambda)$/.test(inner.type) ? inner : undefined;
  },
  probeAt(node) {
    if (node.type === 'elif_clause') return around(node.field('condition')!);
    if (!/^(module|block)$/.test(node.parent?.type ?? '') || node.type === 'case_clause') return undefined;
    const onlyDeclares = DECLARATION.test((node.field('definition') ?? node).type) || node.text.startsWith('__all__');
    return onlyDeclares ? null : before(node);
  },
  probeAtEntry,
  recording(root, { name, path }) {
    const file = path === undefined ? `os.environ["${PROBE_VARIABLE}"]` : JSON.stringify(path);
    // The functions are bound now, before a test can patch them.
    const definition = `def _${name}(n, seen=set(), os=__import__("os"), open=__import__("os").open, write=__import__("os").write, close=__import__("os").close):
    line = "%d %s\\n" % (n, os.environ.get("PYTEST_CURRENT_TEST", "").split("::")[0])
    if line not in seen:
        seen.add(line)
        file = open(${file}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        write(file, line.encode())
        close(file)
`;
    const first = root.children.find((node) => !isDocstring(node) && node.type !== 'future_import_statement')!;
    return { call: (probe) => `_${name}(${probe})`, insertions: [{ start: first.start, open: definition }] };
  },
  emptied(definition) {
    if (definition.type === 'lambda') return replacing(definition.field('body')!, 'None');
    if (/^__(init|new|post_init)__$/.test(definition.field('name')!.text)) return undefined;
    const { start, open } = probeAtEntry(definition)('return');
    return { start, end: start, text: open };
  },
};
