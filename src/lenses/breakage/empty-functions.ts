import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { cite } from '../../evidence/changed-lines.ts';
import type { DraftFinding } from '../../record/draft.ts';
import { type ChangedSource, codeOf, functionName, returnedBy, statementsOf } from '../changed-source.ts';
import { groupBy } from '../../base/group-by.ts';

const CONSTANT = String.raw`(None|null|undefined|nil|[Tt]rue|[Ff]alse|-?[\d.]+|"[^"]*"|'[^']*'|\[\]|\{\}|\(\))`;
const RETURNS_CONSTANT = new RegExp(String.raw`^(return\s+)?${CONSTANT};?$`);
const RETURNS_NOTHING = /^(pass|\.\.\.|return(\s+(None|null|undefined|nil))?);?$/;
const NOT_IMPLEMENTED =
  /^(raise NotImplementedError|throw .*(not (yet )?implemented|todo|UnsupportedOperation)|(todo|unimplemented)!|panic\(.*(not implemented|todo))/is;
const UNFINISHED =
  /\b(TODO|FIXME|XXX)\b|\b(stub(bed)?|placeholder|not (yet )?implemented|implement (this|later|me)|for now|hard-?coded)\b/i;
const OWNER = [
  'class_definition',
  'class_declaration',
  'class',
  'object',
  'impl_item',
  'trait_item',
  'interface_declaration',
];

const bodyOf = (definition: SyntaxNode) => statementsOf(definition.field('body')!).map((one) => codeOf(one).trim());

function keyOf(definition: SyntaxNode): string | undefined {
  const [name, owner] = [functionName(definition), definition.closest(...OWNER)];
  const receiver = definition.field('receiver') ?? owner?.field('name') ?? owner?.field('type');
  return name && `${receiver?.text ?? ''} ${name}`;
}

const isDeclaredOnly = (definition: SyntaxNode) =>
  /@(\w+\.)?(abstract\w*|overload|hookspec)\b/.test(
    definition.parent!.type === 'decorated_definition' ? definition.parent!.text : '',
  ) || /\b(Protocol|ABC)/.test(definition.closest('class_definition')?.field('superclasses')?.text ?? '');

/** New functions that do not do their work. */
export function stubs(source: ChangedSource): DraftFinding[] {
  const old = new Set(source.base ? source.functions(source.base).map(keyOf) : []);
  return source.functions().flatMap((definition): DraftFinding | [] => {
    const key = keyOf(definition);
    if (!key || old.has(key) || !source.isAdded(definition) || isDeclaredOnly(definition)) return [];
    const [body, name] = [bodyOf(definition), functionName(definition)!];
    const [only = 'pass'] = body;
    const parameters =
      definition
        .field('parameters')
        ?.children.map(({ text }) => text)
        .filter((text) => !/^(self|cls|&(mut )?self|[*.]*_\b)/.test(text)) ?? [];
    const isMethod = definition.closest(...OWNER) !== undefined || definition.field('receiver') !== undefined;
    const echoes = parameters.some((one) => only.replace(/^return\s+|;$/g, '') === /^\w+/.exec(one)?.[0]);
    const isEmpty =
      body.length <= 1 &&
      (echoes || [RETURNS_CONSTANT, RETURNS_NOTHING, NOT_IMPLEMENTED].some((pattern) => pattern.test(only)));
    if (!isEmpty) return [];
    // A method may override another, and a function that is passed on may be a default.
    const calls = source.file.root.findAll('identifier').filter(({ text }) => text === name);
    const isPassedOn = calls.some(
      ({ role, parent }) =>
        role !== 'name' &&
        role !== 'function' &&
        /^(arguments?|keyword_argument|default|assignment_pattern|binary|boolean)/.test(parent!.type),
    );
    const ignoresInput =
      !isMethod &&
      !isPassedOn &&
      !source.functionAround(definition) &&
      definition.parent!.type !== 'decorated_definition' &&
      parameters.length > 0 &&
      !RETURNS_NOTHING.test(only) &&
      (RETURNS_CONSTANT.test(only) || NOT_IMPLEMENTED.test(only));
    if (!(ignoresInput || UNFINISHED.test(notesOn(definition, source)) || only.startsWith('todo!'))) return [];
    const detail = `All that it does is \`${only.replace(/;$/, '')}\`${parameters.length > 0 && !echoes ? ', whatever it is given' : ''}.`;
    return { rule: 'stub', severity: 'medium', title: `${name} is only a stub`, detail, ...source.at(definition) };
  });
}

/** The comments in a function, at the end of its last line and on the line above it. */
function notesOn({ line, endLine }: SyntaxNode, { file }: ChangedSource): string {
  const notes: string[] = [];
  file.root.walk((node) => {
    if (node.line > endLine || node.endLine < line - 1) return false;
    if (node.isComment || (node.type === 'string' && node.parent!.type === 'expression_statement'))
      notes.push(node.text);
    return true;
  });
  return notes.join('\n');
}

/** Functions that gave a result, and now give none or always the same. */
export function emptiedFunctions(source: ChangedSource): DraftFinding[] {
  const { base, file } = source;
  if (!base) return [];
  const [before, after] = [groupBy(source.functions(base), keyOf), groupBy(source.functions(), keyOf)];
  return [...after].flatMap(([key, [first, ...overloads]]): DraftFinding | [] => {
    const [definition, earlier = []] = [first!, before.get(key)];
    const old = key && overloads.length === 0 && earlier.length === 1 && earlier[0];
    if (!old || old.text === definition.text || isDeclaredOnly(definition)) return [];
    const isConstant = (value: SyntaxNode) => RETURNS_CONSTANT.test(value.text);
    const [was, now] = [returnedBy(old, base), returnedBy(definition, file)];
    const [oldBody, body] = [bodyOf(old), bodyOf(definition)];
    const isIdle = (statements: string[]) =>
      statements.length === 0 || RETURNS_NOTHING.test(statements[0]!) || RETURNS_CONSTANT.test(statements[0]!);
    const sameType = (one: SyntaxNode) => (one.field('return_type') ?? one.field('result') ?? one.field('type'))?.text;
    const stopsReturning =
      !was.every(isConstant) &&
      now.every(({ text }) => RETURNS_NOTHING.test(`return ${text}`)) &&
      sameType(old) === sameType(definition) &&
      /block/.test(old.field('body')!.type) &&
      !/\b(yield|throw|raise|await)\b/.test(body.at(-1) ?? '');
    if (!stopsReturning && !(isIdle(body) && !isIdle(oldBody))) return [];
    const name = functionName(definition)!;
    const what =
      isIdle(body) && now.length > 0 && !stopsReturning
        ? 'always returns the same'
        : was.length > 0
          ? 'returns nothing'
          : 'does nothing';
    const here = source.at(definition);
    return {
      rule: 'function-emptied',
      severity: 'medium',
      title: `${name} now ${what}`,
      detail: `Before the change it ${was.length > 0 ? 'worked out a result' : 'did some work'}, which its callers may still count on.`,
      ...here,
      citations: [...here.citations, cite('base', base.path, old.line, Math.min(old.endLine, old.line + 20))],
    };
  });
}
