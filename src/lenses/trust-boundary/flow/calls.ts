import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Call, present } from '../code/dialect.ts';
import type { Checks } from './checks.ts';
import {
  bounded,
  dataOf,
  destructured,
  type TaintedValue,
  type Sanitizer,
  sanitized,
  either,
  FIXED,
  mapData,
  member,
  origin,
  passing,
  textsOf,
  trailing,
  type Value,
} from './tainted-value.ts';
import { MARK } from './sanitizers.ts';
import { escapeOf, replacementStops } from './escapes.ts';
import type { Guards } from './guards.ts';
import { literalOf, type Reader, regexUse } from './reader.ts';
import { sourceOf } from './sources.ts';
import { callStep, extended, type Trail } from './trail.ts';

export interface Flow extends Reader {
  checks: Checks;
  guards: Guards;
}

/** Methods whose result is made of their receiver alone. */
const OF_RECEIVER =
  /^(?:trim\w*|[lr]?strip|to(?:Locale)?(?:Lower|Upper)Case|lower|upper|toString|slice|splice|substr|substring|at|pop|shift|sort|toSorted|reverse|flat|find|values|encode|decode|get|match|copy|catch|finally|absolute|expanduser)$/;
/** Functions whose result is made of their arguments, with the text kept. */
const OF_ARGUMENTS =
  /^(?:str|bytes|dict|enumerate|zip|atob|base64\.\w*decode|list|tuple|set|frozenset|sorted|reversed|Set|Array\.from|Object\.(?:freeze|values|assign)|String\.raw|Buffer\.from|Promise\.resolve|(?:.*\.)?(?:dedent|text|urlparse|URL|URLSearchParams|Path|PurePath|fspath)|(?:url|qs|querystring|JSON)\.parse|json\.loads|(?:path|os\.path|posixpath)\..*)$/;
const DECODES = /^decodeURI\w*$|(?:^|\.)(?:unescape|unquote\w*)$/;
const CONSTANT =
  /^(?:len|range|id|hash|type|Date|Symbol|require|(?:tempfile|uuid|time|datetime|crypto|secrets|random)\..*|os\.(?:tmpdir|homedir|getcwd|getpid|platform)|process\.cwd|.*\.(?:mkdtemp\w*|indexOf|lastIndexOf|findIndex|getTime|toISOString)|require\.resolve)$/;
export const JOINS_PATHS = /^(?:path(?:\.posix|\.win32)?|os\.path|posixpath)\.(?:join|resolve)$/;

function argumentFor(flow: Reader, call: Call, index: number, name: string): SyntaxNode | undefined {
  const spread = call.args.findLast((argument, at) => at <= index && /spread|splat/.test(argument.type));
  return (
    call.keywords.get(name) ??
    spread ??
    (flow.program.shape(call.callee).kind === 'function' ? undefined : call.args[index])
  );
}

/** The trail of `outer` up to a call, and on through the function that is called. */
function joinedTrail(outer: TaintedValue, inner: TaintedValue, path: string[]): Trail {
  // The function is handed the whole request, and reads the input itself.
  if (outer.whole && !sourceOf(outer.origin) && sourceOf([outer.origin, ...path].join('.'))) return inner.trail;
  // To read a property of an object that only carries the value is to get the same value back.
  const inside = inner.trail.filter(({ how }) => how !== 'parameter' && (how !== 'read' || outer.whole));
  return extended(outer.trail, ...inside);
}

/** `inner`, which starts at a parameter, given that the parameter was handed `given`. */
export function substitute(inner: TaintedValue, given: Value): Value {
  const path = inner.origin.split('.').slice(1);
  const joined = mapData(given, (outer) => ({ ...outer, trail: joinedTrail(outer, inner, path) }));
  return mapData(destructured(joined, path), (outer) => ({
    ...sanitized(outer, inner.sanitizers),
    steps: [...outer.steps, ...inner.steps.slice(1)].slice(0, 16),
    whole: outer.whole && inner.whole,
    derived: outer.derived || inner.derived,
    decoded: outer.decoded || inner.decoded,
    part: inner.part ?? outer.part,
  }));
}

/** What is handed to the parameter at which a tainted starts. */
export function given(flow: Reader, call: Call, tainted: TaintedValue): Value {
  const write = tainted.root!.writes[0]!;
  const { index } = write.parameter!;
  const rest = /^(?:\.\.\.|\*(?!\*))/.test(write.site.text);
  const args = rest ? call.args.slice(index) : present(argumentFor(flow, call, index, tainted.root!.name));
  const handed = args.flatMap((argument) => destructured(flow.value(argument), write.path, argument));
  return trailing(handed, callStep('passed', call));
}

function returned(flow: Flow, fn: SyntaxNode): Value {
  const results = flow.program.returns.get(fn) ?? [];
  return either(results.map((node) => trailing(flow.guards.apply(flow.value(node), node), { how: 'returned', node })));
}

function inlined(flow: Flow, call: Call, fn: SyntaxNode): Value {
  return bounded(
    returned(flow, fn).flatMap((piece) =>
      typeof piece === 'string' || piece.root?.writes[0]?.parameter?.fn !== fn
        ? [piece]
        : substitute(piece, given(flow, call, piece)),
    ),
  );
}

function withSanitizers(value: Value, sanitizers: Sanitizer[]): Value {
  return mapData(value, (tainted) => ({ ...sanitized(tainted, sanitizers), whole: false }));
}

function interleaved(values: Value[], separator: Value): Value {
  return values.flatMap((value, index) => (index === 0 ? value : [...separator, ...value]));
}

/** A template with `{}`, `{0}`, `{name}` or `%s` placeholders, filled in. */
function formatted(flow: Flow, template: Value, args: SyntaxNode[], keywords: Call['keywords']): Value {
  const [text] = template;
  if (template.length !== 1 || typeof text !== 'string' || text === FIXED) {
    return [...template, ...[...args, ...keywords.values()].flatMap((argument) => flow.value(argument))];
  }
  const spread = args.find(({ type }) => /splat/.test(type));
  let next = 0;
  return text.split(/(\{[\w.]*(?:[:!][^{}]*)?\}|%[sdijoO])/).flatMap((piece, index) => {
    if (index % 2 === 0) return [piece];
    const name = /^\{(\w+)/.exec(piece)?.[1];
    const argument =
      name === undefined ? (args[next++] ?? spread) : (keywords.get(name) ?? args[Number(name)] ?? spread);
    return argument && !/^%[di]$|:\d*\.?\d*[df]\}$/.test(piece) ? flow.value(argument) : [FIXED];
  });
}

/** Methods of strings and lists. Undefined for any other. */
function ofMethod(flow: Flow, call: Call, receiver: SyntaxNode): Value | undefined {
  const { method, args, node } = call;
  const python = flow.program.dialect.id === 'python';
  const [first] = args;
  const own = () => flow.value(receiver);
  const fn = first && flow.names.localFunction(first);
  if (method === 'get' && /^(?:int|float)$/.test(call.keywords.get('type')?.text ?? ''))
    return withSanitizers(own(), [{ node, how: 'escape', stops: [MARK.all] }]);
  if (method === 'get' && literalOf(flow, first) !== undefined)
    return member(own(), literalOf(flow, first)!, { how: 'read', node });
  if (OF_RECEIVER.test(method) || (method === 'resolve' && !first)) return withSanitizers(own(), []);
  switch (method) {
    case 'split':
    case 'rsplit':
      return mapData(own(), (tainted) => ({ ...tainted, whole: false, part: 'segment' }));
    case 'keys':
    case 'items':
    case 'entries':
      return keysOf(own());
    case 'concat':
    case 'joinpath':
      return [...own(), ...args.flatMap((argument) => flow.value(argument))];
    case 'format':
      return formatted(flow, own(), args, call.keywords);
    case 'join': {
      const [list, separator] = python ? [first, receiver] : [receiver, first];
      const shape = list && flow.program.shape(flow.names.definition(list));
      const items = shape?.kind === 'list' ? shape.items : present(list);
      return interleaved(
        items.map((item) => flow.value(item)),
        separator ? flow.value(separator) : [],
      );
    }
    case 'filter':
      return withSanitizers(
        own(),
        fn ? (flow.program.returns.get(fn) ?? []).flatMap((test) => flow.checks.in(test)) : [],
      );
    case 'map':
    case 'flatMap':
    case 'then': {
      if (!first) return undefined;
      const applied: Call = {
        ...call,
        callee: first,
        method: /\w*$/.exec(first.text)![0],
        receiver: undefined,
        args: [receiver],
      };
      return fn && node.contains(fn) ? returned(flow, fn) : traceCall(flow, applied);
    }
    default:
      return undefined;
  }
}

export function keysOf(value: Value): Value {
  const data = dataOf(value).map((tainted): TaintedValue => ({ ...tainted, whole: false, part: 'key' }));
  return data.length > 0 ? data : [FIXED];
}

function ofReplacement(flow: Flow, call: Call, stops: string[]): Value {
  const subject = regexUse(flow, call)?.subject ?? call.receiver;
  const inserted = call.args.at(subject === call.receiver ? 1 : -2);
  const cleaned = withSanitizers(
    subject ? flow.value(subject) : [],
    stops.length > 0 ? [{ node: call.node, how: 'escape', stops }] : [],
  );
  return [...cleaned, ...(inserted ? dataOf(flow.value(inserted)) : [])];
}

/** What a call gives back. */
export function traceCall(flow: Flow, call: Call): Value {
  const step = callStep('called', call);
  return mapData(resultOf(flow, call), (tainted) => {
    const { node } = tainted.trail.at(-1)!;
    return node === call.node || node === step.node ? tainted : { ...tainted, trail: extended(tainted.trail, step) };
  });
}

/** A function that we know nothing of is taken to return something made of its arguments. */
function resultOf(flow: Flow, call: Call): Value {
  const { names } = flow;
  const name = names.qualified(call.callee);
  const args = () => [...call.args, ...call.keywords.values()].map((argument) => flow.value(argument));
  const escape = escapeOf(flow, call);
  const fn = names.localFunction(call.callee);
  if (fn) {
    const value = inlined(flow, call, fn);
    // What the body does counts for more than what the name promises, unless the body only hands the work on.
    const opaque =
      dataOf(value).every((tainted) => tainted.sanitizers.length === 0) &&
      dataOf(value).some((tainted) => tainted.derived);
    return passing(escape && opaque ? withSanitizers(value, [escape]) : value, call.node);
  }
  if (escape) {
    const subjects = call.args.length > 0 ? call.args : present(call.receiver);
    return withSanitizers(
      subjects.slice(0, JOINS_PATHS.test(name) ? undefined : 1).flatMap((subject) => flow.value(subject)),
      [escape],
    );
  }
  if (CONSTANT.test(name)) return [FIXED];
  if (JOINS_PATHS.test(name)) return passing(withSanitizers(interleaved(args(), ['/']), []), call.node);
  if (DECODES.test(name))
    return mapData(args().flat(), (tainted) => ({ ...tainted, whole: false, decoded: true, sanitizers: [] }));
  if (name === 'String') return withSanitizers(args().flat(), [{ node: call.node, how: 'escape', stops: [MARK.text] }]);
  if (OF_ARGUMENTS.test(name)) return withSanitizers(args().flat(), []);
  if (/^(?:Object|Reflect|_|lodash)\.(?:keys|entries|ownKeys|getOwnPropertyNames|toPairs)$/.test(name))
    return keysOf(args().flat());
  if (name === 'util.format' && call.args[0])
    return formatted(flow, flow.value(call.args[0]), call.args.slice(1), call.keywords);
  if (name === 'map' && call.args[1])
    return ofMethod(flow, { ...call, args: call.args.slice(0, 1) }, call.args[1]) ?? [];
  const stops = call.receiver && replacementStops(flow, call);
  if (stops) return ofReplacement(flow, call, stops);

  const own = call.receiver ? flow.value(call.receiver) : [];
  const library = call.receiver && names.isImported(call.receiver) && textsOf(own).length > 0;
  // A template may be imported.
  const known =
    call.receiver && (!library || (call.method === 'format' && /^[A-Z_]+$/.test(call.receiver.text)))
      ? ofMethod(flow, call, call.receiver)
      : undefined;
  if (known) return known;
  // `request.get_json()` reads input. A method of what was read earlier only works on it.
  const reads = ({ origin: text, trail }: TaintedValue) => !sourceOf(text) || trail.length === 1;
  const input = dataOf(own)
    .flatMap((tainted) =>
      dataOf(member([tainted], call.method, reads(tainted) ? { how: 'read', node: call.node } : undefined)),
    )
    .filter((tainted) => sourceOf(tainted.origin));
  if (input.length > 0) return withSanitizers(input, []);
  const taken = dataOf(trailing(args().flat(), callStep('passed', call))).map((tainted): TaintedValue => ({
    ...tainted,
    whole: false,
    derived: true,
  }));
  const from = [...taken, ...dataOf(own).filter((tainted) => tainted.origin !== 'this' && tainted.origin !== 'self')];
  if (from.length > 0) return withSanitizers(from, []);
  return [
    origin(
      `${call.method}()`,
      undefined,
      call.node,
      /^(?:input|raw_input|prompt|question)$/.test(call.method) ? 'command-line' : (sourceOf(name) ?? 'unknown'),
    ),
  ];
}
