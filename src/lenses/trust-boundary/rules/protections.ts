import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import type { Call } from '../code/dialect.ts';
import type { Flow } from '../flow/calls.ts';
import { LEAST_LENGTH_LIMIT } from '../flow/checks.ts';
import { MARK, SCHEMES } from '../flow/sanitizers.ts';
import { isEscaper, isEscaperName, replacementStops } from '../flow/escapes.ts';
import { constantsOf, literalOf } from '../flow/reader.ts';
import { type Protection, siteOf } from '../survey-record.ts';

const KINDS: Record<string, Protection['kind']> = {
  ['__proto__']: 'key',
  constructor: 'key' as const,
  prototype: 'key',
  '..': 'path',
  [MARK.inside]: 'path',
  [MARK.short]: 'length',
  ...Object.fromEntries(SCHEMES.map((scheme) => [scheme, 'scheme'])),
};
const QUOTING = /^[<>"'`$]$/;

/** Whether a replacement is there to escape: its function is named so, or it writes an entity, a backslash or a doubled quote. */
function escapes(flow: Flow, call: Call): boolean {
  const name = flow.names.unitOf(call.node).split('.').at(-1) ?? '';
  return (
    isEscaperName(name) ||
    /encode|quote/i.test(name) ||
    call.args.slice(1).some((argument) => /^['"](?:&#?\w+;|\\\\|(['"`])\1.$)/.test(argument.text))
  );
}

function truncates(flow: Flow, { method, args }: Call): boolean {
  if (!/^(?:slice|substr|substring)$/.test(method) || args[0]?.text !== '0' || !args[1]) return false;
  return Number(literalOf(flow, args[1])) >= LEAST_LENGTH_LIMIT;
}

/** A list or a condition that names `constructor` or `file` means something else, unless it names a sure sign too. */
function withoutCoincidences(all: Protection[], ofKeys: Set<string>): Protection[] {
  const signs = new Set(all.map(({ what, at }) => `${at.unit} ${what}`));
  return all.filter(({ kind, what, at }) => {
    if (kind === 'key') return signs.has(`${at.unit} __proto__`) || ofKeys.has(at.unit);
    if (kind !== 'scheme') return true;
    return (
      signs.has(`${at.unit} javascript:`) &&
      (what !== 'javascript:' || signs.has(`${at.unit} vbscript:`) || /:|proto|scheme|url|href/i.test(at.text))
    );
  });
}

/** The checks and escapes of a file whose purpose shows in the words and characters that they deal with. */
export function findProtections(flow: Flow): Protection[] {
  const { program, names } = flow;
  const found: Protection[] = [];
  const note = (node: SyntaxNode, stops: string[]) => {
    for (const what of stops)
      if (Object.hasOwn(KINDS, what)) found.push({ kind: KINDS[what]!, what, at: siteOf(names, node) });
  };
  const predicates = [...program.returns.values()]
    .flat()
    .filter((value) => /call|operation|choice/.test(program.shape(value).kind));
  const checks = new Set([...flow.guards.tests(), ...predicates].flatMap((test) => flow.checks.in(test)));
  const ofKeys = new Set<string>();
  for (const { node, stops, subjects } of checks) {
    const isKey = (subject: SyntaxNode) => program.functionOf(node).text.includes(`[${subject.text}]`);
    if (stops.includes('constructor') && subjects.some(isKey)) ofKeys.add(names.unitOf(node));
    // An allow-list stops `..` among much else, and the data that it guards show whether that matters.
    if (stops.length <= SCHEMES.length) note(node, stops);
  }
  for (const call of program.calls) {
    const stops = (call.receiver && replacementStops(flow, call)) ?? [];
    const method = call.callee.children.at(-1) ?? call.node;
    if (stops.length <= SCHEMES.length)
      note(
        call.node,
        stops.filter((stop) => stop !== '..' || call.args[0]!.text.replaceAll('\\', '').includes('..')),
      );
    if (stops.length > 0 && escapes(flow, call)) {
      const at = siteOf(names, method, `${call.method}(${call.args[0]!.text}, …)`);
      for (const what of stops) if (QUOTING.test(what)) found.push({ kind: 'characters', what, at });
    }
    if (truncates(flow, call)) note(call.node, [MARK.short]);
    if (isEscaper(flow, call))
      found.push({ kind: 'escape', what: call.args[0]!.text.slice(0, 200), at: siteOf(names, call.node) });
    if (/^(?:omit|without|difference|filter)$/.test(call.method) && call.args.length > 0) {
      const callback = names.localFunction(call.args[0]!);
      note(
        call.node,
        callback ? flow.checks.in(callback).flatMap((check) => check.stops) : constantsOf(flow, call.args.at(-1)!),
      );
    }
  }
  return withoutCoincidences(found, ofKeys);
}
