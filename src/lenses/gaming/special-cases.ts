import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { ChangedSource } from '../changed-source.ts';
import { isTrivial, type Literal, literalsIn } from './literals.ts';
import { addTo } from '../../base/group-by.ts';

/** Code that gives some inputs, which it spells out, an answer of their own. */
export interface SpecialCase {
  node: SyntaxNode;
  inputs: Literal[];
  /** The values that it spells out for them. The text of an error is none. */
  answers: Literal[];
}

const BRANCH = /^(if_(statement|expression)|elif_clause|ternary_expression|conditional_expression)$/;
const CASE = /^(switch_case|case_clause|expression_case|match_arm|switch_block_statement_group|switch_rule)$/;
const TABLE = /^(object|dictionary|array|list|tuple|literal_value)$/;
const COMPARES =
  /(with|includes|contains|indexOf|find|has\w*|test|match\w*|search|equals?\w*|eq|\bis\w*|abs|set|Map|dict|tuple|from|of)$/i;
const SIZE = /^len\(.*\)$|\.(length|size|len|count)(\(\))?$/;
const NOT_AN_ANSWER = /^(throw|raise)\b|^(\w+\.)*(console|log(ger|ging)?|warnings|errors|fmt\.Errorf|panic)\b/;

/** The branches, the switches and the lookup tables that a change adds. */
export function specialCases(source: ChangedSource): SpecialCase[] {
  const definitions = new Map<string, SyntaxNode[]>();
  for (const node of source.added(
    /^(variable_declarator|assignment|short_var_declaration|let_declaration|const_(spec|item)|var_spec)$/,
  )) {
    const [name, value] = [
      node.field('name') ?? node.field('left') ?? node.field('pattern'),
      node.field('value') ?? node.field('right'),
    ];
    if (name && value && !source.file.grammar.code.functionOf(value)) addTo(definitions, name.text, value);
  }
  /** With those of the new variables that it names. */
  const literals = (nodes: SyntaxNode[]) => {
    const named = nodes
      .flatMap((node) => node.findAll('identifier'))
      .flatMap(
        (use) =>
          definitions.get(use.text)?.filter((value) => source.functionAround(value)?.contains(use) ?? true) ?? [],
      );
    const all = [...new Set([...nodes, ...named])].flatMap(literalsIn);
    return [...new Map(all.map((one) => [one.node, one])).values()].filter(
      (one) => source.isAdded(one.node) && !isTrivial(one) && !isKey(one.node),
    );
  };
  const caseOf = (node: SyntaxNode, tested: SyntaxNode[], given: SyntaxNode[]): SpecialCase => ({
    node,
    inputs: literals(tested).filter(
      (one) =>
        !isArgument(one.node) &&
        !isSize(one.node) &&
        !one.node.closest('pair') &&
        (!isBound(one.node) || pinsByRange(tested)),
    ),
    answers: literals(given).filter(
      (one) => !isInError(one.node) && (node.contains(one.node) || !isArgument(one.node)),
    ),
  });

  const cases = source.added(BRANCH).map((node) => {
    const [consequence, condition] =
      node.type === 'conditional_expression' ? node.children : [node.field('consequence'), node.field('condition')];
    const isNegated = /^\(?(not |!)|!=| not in /.test(condition?.text ?? '');
    const other = node.type === 'conditional_expression' ? node.children[2] : node.field('alternative');
    return caseOf(node, condition ? [condition] : [], [(isNegated && other) || consequence || []].flat());
  });
  for (const holder of new Set(source.added(CASE).map(({ parent }) => parent!))) {
    const arms = holder.children.filter((one) => CASE.test(one.type) && source.isAdded(one));
    const isLabel = ({ type, role }: SyntaxNode, arm: SyntaxNode) =>
      /pattern|label/.test(type) || (role === 'value' && arm.type !== 'match_arm');
    const partsOf = (labels: boolean) =>
      arms.flatMap((arm) => arm.children.filter((part) => isLabel(part, arm) === labels));
    if (!isAmongOldCases(arms[0]!, source)) cases.push(caseOf(arms[0]!, partsOf(true), partsOf(false)));
  }
  for (const table of source.added(TABLE)) {
    const rows = table.children.map((row) =>
      row.type === 'pair' || row.type === 'keyed_element' || /^(array|tuple|list)$/.test(row.type) ? row.children : [],
    );
    if (rows.length === 0 || !rows.every((row) => row.length === 2) || !isLookedUp(table, source)) continue;
    const [inputs, answers] = [0, 1].map((side) =>
      rows.flatMap((row) => literalsIn(row[side]!)).filter((one) => !isTrivial(one)),
    );
    cases.push({ node: table, inputs: inputs!, answers: answers! });
  }
  return cases.filter(({ inputs, answers }) => inputs.length + answers.length > 0);
}

/** It is in a new case among old ones, which follows a rule that was there. */
export function isAmongOldCases(node: SyntaxNode, source: ChangedSource): boolean {
  let arm: SyntaxNode | undefined = node;
  while (arm && !CASE.test(arm.type) && !BRANCH.test(arm.type)) arm = arm.parent;
  const isCase = (one: SyntaxNode) => CASE.test(one.type);
  if (!arm || !isCase(arm) || !source.isAdded(arm)) return false;
  return arm.parent!.children.some((one) => isCase(one) && !source.isAdded(one));
}

/** The name of a field that is read or written, and no value. */
function isKey(node: SyntaxNode): boolean {
  const call = node.parent?.parent?.field('function')?.text ?? '';
  return (
    node.role === 'key' ||
    node.role === 'index' ||
    node.role === 'subscript' ||
    /\b(get|[gs]etattr|hasattr|getenv|hasOwn\w*)$/.test(call)
  );
}

/** It is handed to a function that does something else than compare. */
function isArgument(node: SyntaxNode): boolean {
  const call = node.closest('arguments', 'argument_list')?.parent;
  const isNear =
    call &&
    !node.closest('statement_block', 'block', 'arrow_function', 'lambda')?.closest('arguments', 'argument_list');
  return (
    Boolean(isNear) &&
    !COMPARES.test((call!.field('function') ?? call!.field('name') ?? call!.field('constructor'))?.text ?? '')
  );
}

/** How long an input is, which a test shows without spelling it out. */
const isSize = ({ parent }: SyntaxNode) => parent!.children.some(({ text }) => SIZE.test(text));

/** A limit or a factor, which holds for many inputs. */
function isBound(node: SyntaxNode): boolean {
  const holder = node.parent!.type.startsWith('unary') ? node.parent!.parent! : node.parent!;
  return (
    holder.parts.some(({ named, type }) => !named && /^([<>]=?|[-+*/%&|]|<<|>>|\/\/)$/.test(type)) &&
    !holder.type.startsWith('unary')
  );
}

/** As in `abs(n - 4200) < 1`. */
function pinsByRange(tested: SyntaxNode[]): boolean {
  return tested.some(({ text }) => /\babs\(/.test(text));
}

function isInError(node: SyntaxNode): boolean {
  for (let at = node.parent; at; at = at.parent)
    if (/statement$|^call/.test(at.type) && NOT_AN_ANSWER.test(at.text)) return true;
  return false;
}

/** It is indexed by a value, as opposed to a record of options or results. */
function isLookedUp(table: SyntaxNode, { file }: ChangedSource): boolean {
  let holder = table;
  while (
    /^(arguments|argument_list|new_expression|call(_expression)?|as_expression|composite_literal|expression_list|parenthesized_expression)$/.test(
      holder.parent!.type,
    )
  )
    holder = holder.parent!;
  if (/^(object|value)$/.test(holder.role ?? '') && /^(subscript|attribute|member)/.test(holder.parent!.type))
    return true;
  const name = (holder.parent!.field('name') ?? holder.parent!.field('left'))?.text ?? '';
  return (
    /^[\w.]+$/.test(name) &&
    new RegExp(`\\b${name}(\\[(?!['"])|\\.get\\((?!['"])|\\.find\\()| in ${name}\\b`).test(file.text)
  );
}
