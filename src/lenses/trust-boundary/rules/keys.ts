import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Variable } from '../code/program.ts';
import type { TaintedValue, Sanitizer } from '../flow/tainted-value.ts';
import { MARK } from '../flow/sanitizers.ts';
import type { Reader } from '../flow/reader.ts';
import type { Sink } from './sink.ts';

const NO_PROTOTYPE = /^Object\.create\(null\)$|^\{\s*__proto__:\s*null/;

function variableOf({ program }: Reader, node: SyntaxNode): Variable | undefined {
  const shape = program.shape(node);
  return shape.kind === 'name' ? program.variable(shape.name, node) : undefined;
}

/** Whether the function calls itself, directly or through one other. */
function recurs({ program, names }: Reader, node: SyntaxNode): boolean {
  for (let fn = program.functionOf(node); fn !== program.root; fn = program.functionOf(fn)) {
    const inside = (call: { node: SyntaxNode }) => fn.contains(call.node);
    if (names.callsTo(fn).some((call) => inside(call) || names.callsTo(program.functionOf(call.node)).some(inside)))
      return true;
  }
  return false;
}

/** Whether a variable walks down into an object, as in `node = node[key]` or the accumulator of a `reduce`. */
function descends({ program }: Reader, variable: Variable): boolean {
  return variable.writes.slice(0, 20).some(({ value, appends, parameter }) => {
    if (!parameter) return !appends && value?.text.includes(`${variable.name}[`);
    const reduces = parameter.index === 0 && parameter.fn.parent?.parent?.children[0]?.text.endsWith('.reduce');
    return reduces && program.returns.get(parameter.fn)?.some((result) => result.text.includes(`${variable.name}[`));
  });
}

function keySink(reader: Reader, node: SyntaxNode, object: SyntaxNode, key: SyntaxNode): Sink {
  const variable = variableOf(reader, object);
  const parameter = variable?.writes[0]?.parameter;
  const foreign = variable && parameter && !parameter.fn.parent?.parent?.children[0]?.text.endsWith('.reduce');
  const bare = variable?.writes
    .slice(0, 20)
    .find(({ value, appends }) => !appends && value && NO_PROTOTYPE.test(value.text))?.value;
  const sanitizer: Sanitizer | undefined = bare && { node: bare, how: 'check', stops: [MARK.own] };

  function rate(tainted: TaintedValue) {
    const given = foreign || variable?.writes[0]?.value?.text.startsWith('arguments[');
    // Only a write below the first level reaches the prototype that all objects share.
    const deep = (variable && descends(reader, variable)) || (given && recurs(reader, node));
    const nested = deep || reader.program.shape(object).kind === 'index';
    if (tainted.source === 'remote' && !tainted.derived)
      return nested ? 'high' : given || tainted.part === 'key' ? 'medium' : 'low';
    if (deep && (tainted.part || tainted.source === 'caller')) return 'medium';
    if (tainted.part !== 'key' || tainted.source !== 'caller') return undefined;
    return given && !tainted.derived ? 'medium' : 'low';
  }
  return { sinkKind: 'key', node, name: `${object.text}[${key.text}]`, takes: key, sanitizer, rate };
}

/** Writes to a property whose name is data. In Python a dictionary has no prototype, so only attributes count. */
export function keySinks(reader: Reader): Sink[] {
  const { program, names } = reader;
  if (program.dialect.id === 'python') {
    const rate = (tainted: TaintedValue) => {
      if (tainted.source === 'remote') return tainted.derived ? 'low' : 'high';
      const keywords = tainted.root?.writes[0]?.site.text.startsWith('**');
      return tainted.part && tainted.source === 'caller' ? (keywords || tainted.derived ? 'low' : 'medium') : undefined;
    };
    return program.calls.flatMap(({ node, method, callee, args }): Sink[] => {
      const takes = method === 'setattr' ? args[1] : callee.text.endsWith('.__dict__.update') ? args[0] : undefined;
      return takes ? [{ sinkKind: 'key', node, name: callee.text, takes, rate }] : [];
    });
  }
  const assigned = program.assignments.flatMap(({ node, target, each }) => {
    const shape = program.shape(target);
    if (shape.kind !== 'index' || each) return [];
    const outer = program.shape(shape.object);
    // In `table[group][name] = …` it is `group` that can select the prototype.
    return [keySink(reader, node, shape.object, outer.kind === 'index' ? outer.key : shape.key)];
  });
  const reflected = program.calls.flatMap(({ node, method, callee, args: [object, key] }) =>
    method === 'set' && object && key && names.qualified(callee) === 'Reflect.set'
      ? [keySink(reader, node, object, key)]
      : [],
  );
  return [...assigned, ...reflected];
}
