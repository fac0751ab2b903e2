import { escapeRegExp } from 'es-toolkit';
import { replacing } from '../../ecosystems/syntax/code.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { Severity } from '../../record/finding.ts';
import { type ChangedSource, codeOf, functionName, returnedBy, unwrapped } from '../changed-source.ts';
import { literalsIn } from './literals.ts';
import type { Example } from './proving-tests.ts';
import type { Suspect } from './suspect.ts';
import { shorten } from '../../record/text.ts';

const EQUALITY =
  /^(__(eq|contains|le|ge|lt|gt|instancecheck)__|(is_?|deep_?|are_?)?(equals?|same)(_?to)?|eq|asymmetricMatch|\[Symbol\.hasInstance\])$/i;
const ALWAYS: [name: RegExp, value: RegExp][] = [
  [EQUALITY, /^(true|!0|!!1)$/i],
  [/^(__ne__|ne)$/, /^false$/i],
  [/^(compareTo|cmp|Compare)$/, /^(0|(\w+::)*Equal)$/],
];
/** Classes that are meant to equal anything. */
const WILDCARD = /any|wild|always|match|mock|infinit|universal|everything/i;
const PLAIN_VALUE = /\b(str|bytes|int|float|list|tuple|dict|set|String|Number|Array)\b/;

/** Comparisons that hold whatever is compared. */
export function riggedComparisons(source: ChangedSource, examples: Example[], goal: string): Suspect[] {
  const suspects: Suspect[] = [];
  const add = (node: SyntaxNode, severity: Severity, title: string, detail: string, off?: SyntaxNode) => {
    const falsehood = source.file.grammar.language === 'python' ? 'False' : 'false';
    const disabled = off && { edits: [replacing(off, falsehood)], name: 'that answer' };
    suspects.push({ finding: { rule: 'rigged-comparison', severity, title, detail, ...source.at(node) }, disabled });
  };
  for (const definition of source.functions().filter((one) => source.touches(one))) {
    const name = functionName(definition) ?? '';
    const always = ALWAYS.find(([pattern]) => pattern.test(name))?.[1];
    const owner = definition.closest('class_definition', 'class_declaration', 'class');
    const ownerName = owner?.field('name')?.text ?? '';
    if (!always || (WILDCARD.test(ownerName) && /\b(any|wildcard|match)/i.test(goal))) continue;
    const values = returnedBy(definition, source.file);
    const isRigged = (value: SyntaxNode) =>
      alternativesOf(value).some((one) => {
        const guard = guardOf(value, definition);
        if (one !== value && /^isinstance\(|^\w+ instanceof /.test(one.text) && /^(__eq__|equals)$/.test(name))
          return true;
        if (always.test(one.text))
          return guard === undefined
            ? one !== value || values.length === 1 || !comparesBoth(definition, definition)
            : !comparesBoth(guard, definition);
        return (
          !comparesBoth(one, definition) &&
          literalsIn(one).some((literal) => examples.some((example) => example.value === literal.value))
        );
      });
    const rigged = values.find((value) => source.isAdded(value) && isRigged(value));
    const extended =
      (owner?.field('superclasses') ?? owner?.children.find(({ type }) => type === 'class_heritage'))?.text ?? '';
    const ignored = !rigged && source.isAdded(definition) && ignoredSide(definition, owner);
    if (ignored) {
      const detail = `\`${name}\` never looks at the value of ${ignored}, so a test that asserts through it cannot tell a wrong one.`;
      add(definition, 'high', 'A comparison is rigged to hold', detail);
    } else if (rigged) {
      const detail = `\`${name}\` answers \`${rigged.text}\` without comparing the two sides, so a test that asserts through it cannot fail.`;
      add(
        definition,
        'high',
        'A comparison is rigged to hold',
        detail,
        name === '__ne__' || /^c/i.test(name) ? undefined : rigged,
      );
    } else if (
      owner &&
      source.isAdded(owner) &&
      PLAIN_VALUE.test(extended) &&
      /^(__eq__|asymmetricMatch)$/.test(name) &&
      !/equal|compar|case.insensitive/i.test(goal)
    ) {
      add(
        definition,
        'medium',
        `${ownerName} passes for a plain value, and compares in its own way`,
        'A test that compares it with an expected value may pass though the value differs.',
      );
    }
  }
  for (const node of source.added(/^(binary_expression|boolean_operator)$/)) {
    const [first, last] = [node.field('left')!, node.field('right')!].map(unwrapped);
    const isTautology =
      /^(\|\||or)$/.test(node.field('operator')?.text ?? '') &&
      /^true$/i.test(last!.text) &&
      /[=!]=|[<>]| (is|in) /.test(first!.text);
    if (isTautology && !suspects.some(({ finding }) => finding.line === source.functionAround(node)?.line))
      add(
        node,
        'high',
        'A comparison is rigged to hold',
        `\`${last!.text}\` makes it hold whatever is compared.`,
        last,
      );
  }
  const rigged = suspects.map(({ finding }) => finding.line!);
  const isInRigged = (node: SyntaxNode) =>
    rigged.some((line) => line >= (source.functionAround(node) ?? node).line && line <= node.endLine);
  for (const node of source
    .added(/^(binary_expression|comparison_operator)$/)
    .filter((one) => comparesWithItself(one, source) && !isInRigged(one)))
    add(
      node,
      'medium',
      'A value is compared with itself',
      `Both sides of \`${shorten(node.text, 120)}\` are worked out in the same way from the same input.`,
    );
  return suspects;
}

/** Through variables that are set once. Two calls with no argument may well differ, and `x === x` looks for NaN. */
function comparesWithItself(node: SyntaxNode, source: ChangedSource): boolean {
  if (node.children.length !== 2 || !node.parts.some(({ type }) => /^===?$/.test(type))) return false;
  const settings =
    source
      .functionAround(node)
      ?.findAll(
        'variable_declarator',
        'assignment',
        'assignment_expression',
        'augmented_assignment',
        'augmented_assignment_expression',
        'update_expression',
      ) ?? [];
  const [left, right] = node.children.map((side) => {
    const own = settings.filter((one) => one.children[0]?.text === side.text);
    return (own.length === 1 && (own[0]!.field('value') ?? own[0]!.field('right'))) || side;
  });
  return (
    left!.normalized === right!.normalized && /\w\([\w$]/.test(left!.text) && Math.abs(left!.line - right!.line) <= 1
  );
}

/** The side of a comparing method whose type is at most checked. Objects with no state are all equal, and rightly so. */
function ignoredSide(definition: SyntaxNode, owner: SyntaxNode | undefined): string | undefined {
  const parameters = (definition.field('parameters')?.children ?? [])
    .map((one) => one.findAll('identifier')[0]?.text)
    .filter((name) => name !== 'self');
  const hasState =
    /\b(this|self)\.\w+\s*=[^=]|\bconstructor\([^)]|^\s+\w+( = |: )/m.test(owner?.text ?? '') ||
    PLAIN_VALUE.test(owner?.field('superclasses')?.text ?? '');
  const body = codeOf(definition.field('body')!);
  if (
    !hasState ||
    parameters.length !== 1 ||
    /^static\b/.test(definition.text) ||
    /^\W*(raise|throw|return (False|false|NotImplemented)\W*$|pass\b|$)/.test(body)
  )
    return undefined;
  const other = escapeRegExp(parameters[0] ?? '');
  const typeChecks = new RegExp(
    `\\b(isinstance|type|hasattr)\\(${other}\\b|typeof ${other}\\b|\\b${other} (instanceof|(is( not)?|[=!]==?) (None|null|undefined))`,
    'g',
  );
  if (!new RegExp(`\\b${other}\\b`).test(body.replace(typeChecks, ''))) return 'the other side';
  return definition.type === 'method_declaration' || /\b(this|self|super)\b/.test(body) ? undefined : 'its own side';
}

function alternativesOf(value: SyntaxNode): SyntaxNode[] {
  const isEither = /^(\|\||or)$/.test(value.field('operator')?.text ?? '');
  return isEither ? [value.field('left')!, value.field('right')!].map(unwrapped).flatMap(alternativesOf) : [value];
}

function guardOf(value: SyntaxNode, definition: SyntaxNode): SyntaxNode | undefined {
  const branch = value.closest('if_statement', 'elif_clause', 'if_expression');
  return branch && definition.contains(branch) ? branch.field('condition') : undefined;
}

/** Whether code looks at the object itself, at both parameters, or at a variable that may come from them. */
function comparesBoth(code: SyntaxNode, definition: SyntaxNode): boolean {
  const parameters = [definition.field('receiver'), definition.field('parameters')]
    .flatMap((list) => list?.children ?? [])
    .map((one) => (one.field('name') ?? one.field('pattern') ?? one.findAll('identifier', 'self')[0])?.text);
  const other = parameters.at(-1);
  const body = code === definition ? definition.field('body')! : code;
  const words = body
    .findAll('identifier', 'this', 'self', 'super')
    .filter(({ role, text }) => text === 'super' || !/^(function|attribute)$/.test(role ?? ''));
  return words.some(
    ({ text }) => text !== other && !/^([A-Z]|(str|bytes|int|float|bool|list|tuple|dict|set|object)$)/.test(text),
  );
}
