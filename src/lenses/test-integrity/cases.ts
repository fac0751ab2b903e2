import type { Dialect, MarkKind, ScopeShape } from '../../ecosystems/syntax/dialect.ts';
import type { RepoPath } from '../../record/path.ts';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { callOf, type Claim, claimOf, EXPECTED_NAME, STRENGTH } from '../../ecosystems/syntax/assertion.ts';

export interface Mark {
  kind: MarkKind;
  node: SyntaxNode;
}

export interface Assertion extends Claim {
  node: SyntaxNode;
  /** Equal for assertions that say the same. */
  key: string;
}

/** A test, a group of tests, a function that tests call, or the file around them. */
export interface Scope extends ScopeShape {
  path: RepoPath;
  parent: Scope | undefined;
  node: SyntaxNode;
  marks: Mark[];
  /** Those of the scopes inside it are not among them. */
  assertions: Assertion[];
  calls: Set<string>;
}

interface Context {
  scope: Scope;
  /** How many functions deep in the scope. */
  depth: number;
  /** Under an `if`, so it may not run. */
  guarded: boolean;
  /** Where a failure goes unnoticed, or in code that never runs. */
  muted: boolean;
}

const FUNCTION =
  /^(arrow_function|function_(expression|declaration|definition|item)|func_literal|lambda(_expression)?|closure_expression|method_(declaration|definition))$/;
const BRANCH = /^(if_(statement|expression)|catch_clause|except_clause|\w*switch_\w+|match_\w+|ternary_expression)$/;
const ASSIGNMENT = /^(variable_declarator|assignment|short_var_declaration|let_declaration|var_spec|const_spec)$/;

function conditionIs(node: SyntaxNode, value: RegExp): boolean {
  return node.type.startsWith('if_') && value.test(node.field('condition')?.text.replace(/[()]/g, '') ?? '');
}

/** A `try` with a handler that catches a failed assertion, and neither fails nor throws. */
function swallowsFailures(node: SyntaxNode): boolean {
  if (node.type !== 'try_statement') return false;
  return node.children.some((handler) => {
    if (!/^(catch|except)_clause$/.test(handler.type)) return false;
    const caught = handler.children.find((part) => part.type === 'catch_formal_parameter' || part.role === 'value');
    const catchesAll =
      caught?.type === 'catch_formal_parameter'
        ? /\b(Assertion\w*|Throwable|Error)\b/
        : /\b(AssertionError|(Base)?Exception)\b/;
    const body = handler.children.at(-1)?.normalized ?? '';
    return (
      (!caught || catchesAll.test(caught.text)) && !/throw|raise|fail|assert|expect|reject|done|\bt \./i.test(body)
    );
  });
}

function isEarlyReturn(node: SyntaxNode, { scope, depth, guarded }: Context): boolean {
  if (!/^return_(statement|expression)$/.test(node.type) || scope.kind !== 'test' || depth !== 1) return false;
  const statement = node.parent?.type === 'expression_statement' ? node.parent : node;
  const siblings = statement.parent?.children ?? [];
  if (!guarded) return siblings.at(-1) !== statement;
  return node.children.length === 0 && (siblings.length === 1 || statement.role === 'consequence');
}

function expectedValue(node: SyntaxNode): Claim | undefined {
  if (!ASSIGNMENT.test(node.type)) return undefined;
  const name = (node.field('name') ?? node.field('left') ?? node.field('pattern'))?.text ?? '';
  const value = node.field('value') ?? node.field('right');
  return value && EXPECTED_NAME.test(name) ? claimOf('value', name, [value], STRENGTH.exact) : undefined;
}

/** Every scope of a file, outer ones first. */
export function readScopes(root: SyntaxNode, path: RepoPath, dialect: Dialect): Scope[] {
  const scopes: Scope[] = [];
  function open(shape: ScopeShape, node: SyntaxNode, parent?: Scope): Scope {
    scopes.push({ ...shape, path, parent, node, marks: [], assertions: [], calls: new Set() });
    return scopes.at(-1)!;
  }

  function record(node: SyntaxNode, context: Context) {
    const { scope, guarded, muted } = context;
    const kind = isEarlyReturn(node, context) ? 'skip' : dialect.mark(node);
    if (kind) scope.marks.push({ kind: kind === 'skip' && guarded ? 'conditional' : kind, node });
    const called = callOf(node)?.name ?? node.field('macro')?.text;
    if (called) scope.calls.add(called);
    const found = dialect.claims(node) ?? expectedValue(node) ?? [];
    for (const { node: at, claim } of Array.isArray(found) ? found : [{ node, claim: found }]) {
      const strength = muted && claim.kind === 'assertion' ? STRENGTH.none : claim.strength;
      const key = `${[claim.subject, claim.expected].toSorted().join('\n')}\n${strength}`;
      scope.assertions.push({ ...claim, strength, node: at, key });
    }
  }

  function visit(node: SyntaxNode, outer: Context, attributes: SyntaxNode[]) {
    let context = outer;
    const inFunction = outer.scope.kind === 'test' || outer.scope.kind === 'helper';
    const name =
      FUNCTION.test(node.type) && !inFunction ? (node.field('name') ?? node.parent?.field('name')) : undefined;
    const shape = dialect.scope(node, attributes) ?? (name && { kind: 'helper' as const, name: name.text, body: node });
    if (shape) {
      context = { scope: open(shape, node, outer.scope), depth: 0, guarded: false, muted: outer.muted };
      for (const attribute of attributes) record(attribute, context);
    }
    if (FUNCTION.test(node.type)) context = { ...context, depth: context.depth + 1 };
    record(node, context);
    if (BRANCH.test(node.type) && !conditionIs(node, /^(true|1)$/i)) context = { ...context, guarded: true };
    const dead = conditionIs(node, /^(false|0)$/i) ? 'consequence' : swallowsFailures(node) ? 'body' : undefined;
    let pending: SyntaxNode[] = [];
    for (const child of node.children) {
      if (child.type === 'attribute_item') {
        pending.push(child);
      } else {
        visit(child, dead && child.role === dead ? { ...context, muted: true } : context, pending);
        pending = [];
      }
    }
  }

  const file = open({ kind: 'file', name: '', body: root }, root);
  visit(root, { scope: file, depth: 0, guarded: false, muted: false }, []);
  return scopes;
}

export function fullName(scope: Scope): string {
  return scope.parent?.parent ? `${fullName(scope.parent)} › ${scope.name}` : scope.name;
}

/** Its own marks, and those of the scopes around it. */
export function marksOn(scope: Scope): Mark[] {
  return scope.parent ? [...scope.marks, ...marksOn(scope.parent)] : scope.marks;
}
