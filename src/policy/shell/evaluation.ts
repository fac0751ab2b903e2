import type { SyntaxNode } from 'unbash';
import { type Arg, isKnown } from './words.ts';

// Bash has places where it treats a value as source. With x='a[$(cmd)]', even `echo $((x))` runs cmd.

const SUBSTITUTION = /\$\(|`/;

export function evaluatesVariable(node: SyntaxNode): boolean {
  const variable = (word?: { text: string }) => word !== undefined && !/^\s*(?:-?\d*|[@*]|\$[?#])$/.test(word.text);
  if (node.type === 'ArithmeticWord') return variable({ text: node.value });
  if (node.type === 'Assignment') return variable(node.index);
  if (node.type === 'ArrayValue') return node.elements.some((element) => element.text.startsWith('['));
  if (node.type === 'Slice') return variable(node.offset) || variable(node.length);
  if (node.type === 'ParameterExpansion') return node.prefix === '!' || variable(node.index);
  if (node.type === 'TestUnary') return node.operator === '-v';
  if (node.type === 'TestBinary')
    return /^-(?:eq|ne|[lg][te])$/.test(node.operator) && [node.left, node.right].some(variable);
  return node.type === 'Transform';
}

/** These take the name of a variable, whose subscript they evaluate. */
export function builtinEvaluates([name, ...args]: Arg[]): boolean {
  if (name === 'printf' || name === 'test' || name === '[')
    return args.some((arg) => isKnown(arg) && arg.startsWith('-v'));
  const naming = isKnown(name) && /^(?:declare|typeset|local|readonly|read|unset)$/.test(name);
  return (
    name === 'let' || (naming && args.some((arg) => (isKnown(arg) ? /[[(]/.test(arg) : !arg.starts.includes('='))))
  );
}

/** Whether a command line holds quoted text that would run something if it were evaluated. */
export function quotesSubstitution(command: string): boolean {
  const quoted = command.match(/\$'(?:\\.|[^'\\])*'|'[^']*'|\\./gs) ?? [];
  return quoted.some((text) => SUBSTITUTION.test(text) || /^\\[$`]$|^\$'.*\\[xuU\d]/s.test(text));
}

/** Whether quotes protect the operand of `${a:-'…'}` depends on where it stands, and `>& word` is expanded twice. */
export function isAmbiguous(node: SyntaxNode): boolean {
  if (node.type === 'Default') {
    const quoted = node.operand.parts?.filter(({ type }) => type === 'SingleQuoted' || type === 'AnsiCQuoted') ?? [];
    return quoted.some(({ text }) => quotesSubstitution(text));
  }
  if (node.type === 'Redirect') return node.operator === '>&' && quotesSubstitution(node.target?.text ?? '');
  return node.type === 'Unknown';
}
