import { applyEdits, type Edit, replacing } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { splitLines } from '../../record/text.ts';
import type { ChangedHunk } from './changed-code.ts';
import type { Site } from './sites.ts';
import { groupBy } from '../../base/group-by.ts';

const SWAPS: Record<string, string> = {
  '<': '<=',
  '<=': '<',
  '>': '>=',
  '>=': '>',
  '==': '!=',
  '!=': '==',
  '===': '!==',
  '!==': '===',
  '&&': '||',
  '||': '&&',
  and: 'or',
  or: 'and',
  is: 'is not',
  'is not': 'is',
  in: 'not in',
  'not in': 'in',
  '+': '-',
  '-': '+',
  '*': '/',
  '/': '*',
  '+=': '-=',
  '-=': '+=',
  true: 'false',
  false: 'true',
  True: 'False',
  False: 'True',
};
const OPERATION = /^(binary_(expression|operator)|(comparison|boolean)_operator|(augmented_|compound_)?assignment\w*)$/;
const CALL = /^(call|call_expression|method_invocation|macro_invocation)$/;
/** Nobody tests the wording of a log or the length of a wait. */
const UNTESTED_CALL =
  /^((\w+\.)*_?(console|log(ger|ging)?|LOG(GER)?|warnings|metrics|tracing|System\.(out|err))\b|(debug|trace|info|warn|e?println|e?print|sleep|setTimeout|time\.[sS]leep|fmt\.Print\w*)\b)/;

/** A one-line change to a changed line. */
export interface Mutant {
  hunk: ChangedHunk;
  site: Site;
  line: number;
  edit: Edit;
}

/** One mutant for each line before any line gets a second, and the hunks take turns. */
export function mutantsOf(hunks: ChangedHunk[], hasRun: (site: Site) => boolean): Mutant[] {
  const ranked = hunks.flatMap((hunk) => {
    const nodes = groupBy(
      hunk.tokens.result.map(({ node }) => node).filter(({ line, endLine }) => line === endLine),
      ({ line }) => line,
    );
    const byLine = [...hunk.sites]
      .filter(([, site]) => hasRun(site))
      .map(([line, site]) =>
        editsOf(nodes.get(line) ?? [], hunk.file!.grammar.language).map((edit) => ({ hunk, site, line, edit })),
      );
    const lines = byLine.filter((some) => some.length > 0);
    return lines.flatMap((some, place) => some.map((mutant, turn) => ({ mutant, turn, place })));
  });
  return ranked.toSorted((a, b) => a.turn - b.turn || a.place - b.place).map(({ mutant }) => mutant);
}

/** The line as it is, and as the mutant has it. */
export function linesOf({ hunk, line, edit }: Mutant): { before: string; after: string } {
  const at = (text: string) => splitLines(text)[line - 1]?.trim() ?? '';
  return { before: at(hunk.file!.text), after: at(applyEdits(hunk.file!.text, [edit])) };
}

function editsOf(nodes: SyntaxNode[], language: string): Edit[] {
  const worthy = nodes.filter((node) => !isInUntestedCall(node));
  return [swapped, offByOne, negated, dropped].flatMap((mutate) =>
    worthy.flatMap((node) => mutate(node, language) ?? []),
  );
}

function isInUntestedCall(node: SyntaxNode): boolean {
  if (node.type === 'expression_statement' && UNTESTED_CALL.test(node.text)) return true;
  for (let at: SyntaxNode | undefined = node; at; at = at.parent)
    if (CALL.test(at.type) && UNTESTED_CALL.test(at.text)) return true;
  return false;
}

function swapped(node: SyntaxNode, language: string): Edit | undefined {
  const to = Object.hasOwn(SWAPS, node.text) ? SWAPS[node.text] : undefined;
  if (to === undefined || node.type === 'identifier') return undefined;
  if (/^(true|false)$/i.test(node.text)) return node.named ? replacing(node, to) : undefined;
  const { parent } = node;
  if (node.named || !OPERATION.test(parent?.type ?? '') || (/^(not )?in$/.test(node.text) && language !== 'python'))
    return undefined;
  // Text cannot be subtracted, and the error would pass for a test that notices.
  return /^[+*]/.test(node.text) && /['"`]/.test(parent!.text) ? undefined : replacing(node, to);
}

function offByOne(node: SyntaxNode): Edit | undefined {
  const isNumber = node.named && /number|integer|int_literal/.test(node.type) && /^(0|[1-9]\d{0,8})$/.test(node.text);
  return isNumber ? replacing(node, String(Number(node.text) + 1)) : undefined;
}

function negated(node: SyntaxNode, language: string): Edit | undefined {
  const isWrapped = node.parent?.type === 'parenthesized_expression' && node.parent.role === 'condition';
  const isCondition = node.role === 'condition' || isWrapped;
  const owner = (isWrapped ? node.parent! : node).parent;
  if (!node.named || !isCondition || !/^(if|elif|ternary)_/.test(owner?.type ?? '') || node.type.startsWith('let_'))
    return undefined;
  return replacing(node, language === 'python' ? `not (${node.text})` : `!(${node.text})`);
}

/** A call that is made for its effect. */
function dropped(node: SyntaxNode, language: string): Edit | undefined {
  if (node.type !== 'expression_statement' || !CALL.test(node.children[0]?.type ?? '') || /^super\b/.test(node.text))
    return undefined;
  return replacing(node, language === 'python' ? 'pass' : '{}');
}
