import type { SyntaxCheck } from '../syntax/grammar.ts';

/** The grammar takes any indentation, and a block with nothing in it. Python does not. */
export const syntaxError: SyntaxCheck = ({ root, errors }, text) => {
  if (errors[0]) return { line: errors[0].line, reason: 'Invalid syntax' };
  const indentAt = (offset: number) => text.slice(text.lastIndexOf('\n', offset - 1) + 1, offset);
  for (const block of root.findAll('module', 'block')) {
    if (block !== root && block.children.length === 0)
      return { line: block.parent!.line, reason: 'Expected an indented block' };
    const leading = block.children.filter(({ start }) => /^[ \t]*$/.test(indentAt(start)));
    const usual = block === root ? '' : leading[0] && indentAt(leading[0].start);
    const odd = leading.find(({ start }) => indentAt(start) !== usual);
    if (odd) return { line: odd.line, reason: 'Unexpected indentation' };
  }
  for (const clause of root.findAll('elif_clause', 'else_clause', 'except_clause', 'finally_clause')) {
    if (indentAt(clause.start) !== indentAt(clause.parent!.start))
      return { line: clause.line, reason: 'Unexpected indentation' };
  }
  const lone = root.findAll('try_statement').find(({ children }) => children.length === 1);
  return lone && { line: lone.line, reason: 'Expected except or finally' };
};
