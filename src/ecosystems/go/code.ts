import { afterBrace, before, type CodeSyntax, firstIn, inBraces, PROBE_VARIABLE } from '../syntax/code.ts';

const FUNCTION = /^(function_declaration|method_declaration|func_literal)$/;

export const code: CodeSyntax = {
  isInert: () => false,
  functionOf: (node) => (FUNCTION.test(node.type) && node.field('body') ? node : undefined),
  probeAt(node) {
    if (node.named && node.parent?.type === 'statement_list') return before(node);
    return node.type === 'if_statement' && node.role === 'alternative' ? inBraces(node) : undefined;
  },
  probeAtEntry: (definition) => afterBrace(definition.field('body')!),
  recording(root, { name, probes, path }) {
    const file = path === undefined ? `${name}OS.Getenv("${PROBE_VARIABLE}")` : JSON.stringify(path);
    const imports = `; import (${name}OS "os"; ${name}Atomic "sync/atomic")`;
    const definition = `
var ${name}Seen [${probes}]uint32

func ${name}(n int, line string) {
	if ${name}Atomic.LoadUint32(&${name}Seen[n]) == 0 {
		${name}Atomic.StoreUint32(&${name}Seen[n], 1)
		file, err := ${name}OS.OpenFile(${file}, ${name}OS.O_WRONLY|${name}OS.O_APPEND|${name}OS.O_CREATE, 0600)
		if err != nil {
			panic(err)
		}
		file.WriteString(line)
		file.Close()
	}
}
`;
    return {
      call: (probe) => `${name}(${probe}, "${probe} \\n")`,
      insertions: [
        { start: root.children[0]!.end, open: imports },
        { start: root.end, open: definition },
      ],
    };
  },
  emptied(definition) {
    const result = definition.field('result');
    const isNamed = result?.type === 'parameter_list' && result.children.some((one) => one.field('name'));
    const types = !result || isNamed ? [] : result.type === 'parameter_list' ? result.children : [result];
    const values = types.map(({ text }) => `*new(${text})`).join(', ');
    return firstIn(definition.field('body')!, ` if true { return ${values} }; `);
  },
};
