import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Program, Write } from '../code/program.ts';

/** Nodes whose parts may be skipped while the code after them still runs. */
const CONDITIONAL = /block$|^(?:if|else|for|while|switch_(?:case|default)|ternary|binary_expression|arrow_function)/;
const MOST_WRITES = 40;

function precedes(write: Write, use: SyntaxNode): boolean {
  if (write.each)
    return !write.value?.contains(use) && (write.site.start <= use.start || write.site.type === 'for_in_clause');
  return write.site.end <= use.start;
}

function alwaysRunsBefore(write: Write, use: SyntaxNode): boolean {
  if (write.appends) return false;
  if (write.parameter) return true;
  if (write.each && write.site.contains(use)) return true;
  let block = write.site.parent;
  while (block?.parent && !CONDITIONAL.test(block.type)) block = block.parent;
  return block?.contains(use) ?? true;
}

/**
 * The writes whose values a use may see, oldest first, and whether one of them is sure to have run. The way back
 * round a loop is not followed, so tracing moves backwards through a function and always ends.
 */
export function reaching(program: Program, writes: Write[], use: SyntaxNode): { writes: Write[]; certain: boolean } {
  const seen: Write[] = [];
  let certain: Write | undefined;
  for (let at = writes.length - 1; at >= 0 && !certain && seen.length < MOST_WRITES * 2; at--) {
    const write = writes[at]!;
    if (!precedes(write, use) || (write.appends && seen.length >= MOST_WRITES)) continue;
    seen.unshift(write);
    if (alwaysRunsBefore(write, use)) certain = write;
  }
  const fn = program.functionOf(use);
  if (!certain || program.functionOf(certain.site) !== fn) {
    // A variable that functions share may have been written by any of them, wherever they stand in the file.
    const later = writes.slice(-MOST_WRITES).filter((write) => write.site.start > use.start && !write.parameter);
    seen.push(...later.filter((write) => program.functionOf(write.site) !== fn));
  }
  return { writes: seen, certain: certain !== undefined };
}
