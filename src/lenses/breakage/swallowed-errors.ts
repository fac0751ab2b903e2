import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { type ChangedSource, codeOf, statementsOf } from '../changed-source.ts';

const CATCH_ALL = /\b((Base|Runtime)?Exception|Throwable)\b/;
const EMPTY = String.raw`(None|null|undefined|nil|false|False|true|True|-?[01]|""|''|\[\]|\{\}|\(\))`;
const DOES_NOTHING = new RegExp(
  String.raw`^(pass|\.\.\.|continue|break|return(\s+${EMPTY})?|[\w.]+\s*=\s*${EMPTY}|${EMPTY}|(console|log(ger|ging)?)\.debug\([^]*\));?$`,
);

/** A new handler that takes every error of code that was there before, and does nothing about it. */
export function swallowedErrors(source: ChangedSource): DraftFinding[] {
  const old = source.base?.root.normalized ?? '';
  const wasThere = (code: SyntaxNode) => {
    const calls = code.findAll(
      'call',
      'call_expression',
      'method_invocation',
      'member_expression',
      'subscript',
      'attribute',
      'binary_operator',
    );
    return calls.some((call) => old.includes(call.normalized));
  };
  return source.added().flatMap((node): DraftFinding | [] => {
    const guarded = guardedBy(node, source);
    if (
      !guarded ||
      !wasThere(guarded) ||
      old.includes((node.type.endsWith('_clause') ? node.parent! : node).normalized)
    )
      return [];
    // A handler that was only moved or reindented is not new.
    const same = (root: SyntaxNode | undefined) =>
      root?.findAll(node.type).filter(({ normalized }) => normalized === node.normalized).length ?? 0;
    if (same(source.file.root) <= same(source.base?.root)) return [];
    return {
      rule: 'swallowed-error',
      severity: 'medium',
      title: 'Every error is now caught and ignored',
      detail: 'The code that failed is as it was. Its failure, and any other, now passes in silence.',
      ...source.at(node),
    };
  });
}

/** The code whose errors a node discards, if it does. */
function guardedBy(node: SyntaxNode, source: ChangedSource): SyntaxNode | undefined {
  const isIdle = (body: SyntaxNode | undefined) =>
    body !== undefined && statementsOf(body).every((one) => DOES_NOTHING.test(codeOf(one).trim()));
  switch (node.type) {
    case 'catch_clause':
    case 'except_clause': {
      const caught = node.children.find(({ type, role }) => type === 'catch_formal_parameter' || role === 'value');
      return (!caught || CATCH_ALL.test(caught.text)) && isIdle(node.children.at(-1)) && !isCheckedAfter(node.parent!)
        ? node.parent!.field('body')
        : undefined;
    }
    case 'with_statement':
      return /\bsuppress\([^)]*\b(Base)?Exception\b/.test(node.children[0]!.text) ? node.field('body') : undefined;
    case 'property_identifier': {
      const handler = node.text === 'catch' ? node.parent!.parent!.field('arguments')?.children[0] : undefined;
      return isIdle(handler?.field('body')) ? node.parent!.field('object') : undefined;
    }
    case 'defer_statement':
      return /^defer func \( \) \{ (_ = )?recover \( \) \} \( \)$/.test(node.normalized)
        ? source.functionAround(node)
        : undefined;
    default:
      return undefined;
  }
}

/** The `try` only sets a variable, and the next statement looks whether it did. */
function isCheckedAfter(attempt: SyntaxNode): boolean {
  const [only, ...more] = statementsOf(attempt.field('body')!);
  const name = more.length === 0 && /^(\w+)\s*=[^=]/.exec(only?.text ?? '')?.[1];
  const siblings = attempt.parent!.children;
  const condition = siblings[siblings.indexOf(attempt) + 1]?.field('condition');
  return condition?.findAll('identifier').some(({ text }) => text === name) ?? false;
}
