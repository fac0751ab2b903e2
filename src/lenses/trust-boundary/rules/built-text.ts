import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { JOINS_PATHS } from '../flow/calls.ts';
import { type TaintedValue, HOLE, outline } from '../flow/tainted-value.ts';
import type { Reader } from '../flow/reader.ts';
import { always, type Sink, whenInput, whenRemote } from './sink.ts';

const SQL_IN_CAPITALS =
  /\b(?:SELECT\s.{0,500}\bFROM|INSERT (?:OR \w+ )?INTO|UPDATE\s.{0,200}\bSET|DELETE FROM|(?:DROP|ALTER|CREATE|TRUNCATE) (?:TABLE|INDEX|DATABASE|SCHEMA|USER)|WHERE|(?:ORDER|GROUP) BY)\s|^\s*(?:LIMIT|OFFSET|HAVING) |^\s*(?:AND|OR) [\w.]+ ?(?:[=<>]|LIKE|IN)/s;
/** In small letters these are English words too, so more of the statement must be there. */
const SQL_IN_ANY_CASE =
  /^\s*(?:select\s+(?:\*|count\(|[\w.]+\s*,|[\w.]+\s+from\s+\S+\s+where).{0,500}|insert into\s+\S+\s*(?:\(|values)|update\s+\S+\s+set\s|delete from\s+\S+\s+where)/is;
const TAGS =
  'a|b|i|p|u|br|hr|em|h[1-6]|li|ul|ol|td|th|tr|div|img|pre|svg|span|code|body|html|head|link|meta|form|input|label|table|title|style|small|button|iframe|option|script|select|strong|section|textarea';
const MARKUP = new RegExp(
  `</(?:${TAGS})>|<(?:${TAGS})(?:/?>|\\s+[\\w-]+=)|^\\s(?:href|src|title|alt|class|style|value|id|data-[\\w-]+)=["']${HOLE}`,
);
const SCRIPT = /\b(?:if|for|while|function) ?\(|\b(?:var|let|const) \S+ = |\breturn .*;|\brequire\(|\bnew [A-Z]\w+\(/;
const FOR_PEOPLE = /Error$|Exception$|Warning$|^(?:log|debug|info|warn|warning|error|print|assert|it|test|describe)$/;

export function looksLikeSql(text: string): boolean {
  return SQL_IN_CAPITALS.test(text) || SQL_IN_ANY_CASE.test(text);
}

/** The text that an expression itself puts together, with a hole for each thing that it inserts. */
function ownOutline(reader: Reader, node: SyntaxNode): string {
  const shape = reader.program.shape(node);
  if (shape.kind !== 'concat') return outline(reader.value(node));
  const texts = shape.parts.map((part) => {
    const inner = typeof part === 'string' ? undefined : reader.program.shape(part);
    return typeof part === 'string' ? part : inner?.kind === 'text' ? inner.value : HOLE;
  });
  return texts.join('');
}

/** A message, or a template that its tag escapes. */
function isHarmless({ program }: Reader, node: SyntaxNode): boolean {
  if (node.role === 'arguments') return true;
  const call = node.parent?.type.startsWith('argument') ? program.shape(node.parent.parent!) : undefined;
  return call?.kind === 'call' && FOR_PEOPLE.test(call.method);
}

/** The inserted expressions that stand between single quotes. */
function quotedParts(reader: Reader, node: SyntaxNode): SyntaxNode[] {
  const shape = reader.program.shape(node);
  let open = false;
  return (shape.kind === 'concat' ? shape.parts : []).flatMap((part) => {
    const inner = typeof part === 'string' ? undefined : reader.program.shape(part);
    const text = typeof part === 'string' ? part : inner?.kind === 'text' ? inner.value : undefined;
    if (text !== undefined && text.split("'").length % 2 === 0) open = !open;
    return typeof part !== 'string' && text === undefined && open ? [part] : [];
  });
}

/**
 * SQL, HTML, code and paths that are put together here and used somewhere that we cannot see. `reached` holds the nodes
 * whose data are already known to arrive at a sink.
 */
export function builtSinks(reader: Reader, reached: Set<SyntaxNode>): Sink[] {
  const { program, names } = reader;
  const formats = program.calls.filter((call) => call.method === 'format').map((call) => call.node);
  const texts = [...program.concats, ...formats]
    .filter((node) => !isHarmless(reader, node))
    .map((node) => ({ node, text: ownOutline(reader, node) }));
  const writesSql = texts.filter(({ text }) => looksLikeSql(text)).length >= 2;
  const built = texts.flatMap(({ node, text }): Sink[] => {
    if (reached.has(node)) return [];
    if (looksLikeSql(text))
      return [
        {
          sinkKind: 'sql',
          node,
          name: 'an SQL statement',
          takes: node,
          rate: (tainted) => whenRemote(tainted) ?? whenInput(tainted),
        },
      ];
    if (MARKUP.test(text)) return [{ sinkKind: 'html', node, name: 'a piece of HTML', takes: node, rate: whenInput }];
    // A generator of code is fed by its own program. Only a value that it no longer encodes is news.
    if (SCRIPT.test(text))
      return [{ sinkKind: 'code', node, name: 'generated code', takes: node, rate: () => undefined }];
    const quoted = writesSql ? quotedParts(reader, node) : [];
    return quoted.map((takes) => ({ sinkKind: 'sql', node, name: 'a quoted SQL value', takes, rate: always }));
  });
  // Text that is built in stages is reported where each tainted first goes in.
  const stages = new Set(built.filter(({ sinkKind }) => sinkKind !== 'code').map((sink) => sink.node));
  const firstStage = (sink: Sink) => (tainted: TaintedValue) =>
    tainted.steps.some((step) => step !== sink.node && stages.has(step)) ? undefined : sink.rate(tainted);
  const joins = program.calls
    .filter((call) => !reached.has(call.node) && JOINS_PATHS.test(names.qualified(call.callee)))
    .flatMap(({ node, callee, args }) =>
      args.slice(1).map((takes): Sink => ({
        sinkKind: 'path',
        node,
        name: callee.text,
        takes,
        rate: (tainted) => whenRemote(tainted) && (tainted.derived ? 'low' : 'medium'),
      })),
    );
  return [...built.map((sink) => ({ ...sink, rate: firstStage(sink) })), ...joins];
}
