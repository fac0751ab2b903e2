import type { Call } from '../code/dialect.ts';
import { MARK } from '../flow/sanitizers.ts';
import { routesOf } from '../flow/handlers.ts';
import type { Reader } from '../flow/reader.ts';
import { always, type Found, type Sink, whenRemote } from './sink.ts';

const JQUERY = /^(?:\$|jQuery)|\.\$/;
const WRITES_HTML =
  /^(?:insertAdjacentHTML|createContextualFragment|setHTMLUnsafe|bypassSecurityTrustHtml|mark_safe|Markup|SafeString|html)$/;
const HTML_PROPERTY = /^(?:innerHTML|outerHTML|srcdoc|__html)$/;
const RESPONDS =
  /^(?:res|resp|response|reply)\b.*\.(?:send|end|write)$|(?:^|\.)(?:HttpResponse|HTMLResponse|make_response)$/;

export function htmlSink(reader: Reader, call: Call, name: string): Found | undefined {
  const last = call.args.at(-1);
  if (!last || last.parent === call.node) return undefined;
  if (WRITES_HTML.test(call.method) && (call.method !== 'html' || call.receiver)) return ['html', [last], always];
  if (/^document\.write(?:ln)?$/.test(name)) return ['html', call.args, always];
  const inserts =
    /^(?:append|prepend|after|before|replaceWith|wrap)$/.test(call.method) && JQUERY.test(call.receiver?.text ?? '');
  if (inserts || /^(?:\$|jQuery)$/.test(call.method)) return ['html', [call.args[0]], whenRemote];
  if (!RESPONDS.test(call.callee.text)) return undefined;
  const body = call.args[0]!;
  const kind = reader.program.shape(reader.names.definition(body)).kind;
  if (kind === 'record' || kind === 'list' || /^(?:JSON\.stringify|json\.dumps|jsonify)\(/.test(body.text))
    return undefined;
  // A whole parsed body or query goes out as JSON.
  return [
    'html',
    [body],
    (tainted) =>
      tainted.whole && /\.(?:body|query|params|headers)$/.test(tainted.origin) ? undefined : whenRemote(tainted),
  ];
}

/** Places that take data as plain text. They matter when the same data go to a place that parses them instead. */
function textSinks({ program }: Reader): Sink[] {
  const calls = program.calls.filter(
    ({ method, receiver }) =>
      /^(?:createTextNode|querySelector(?:All)?)$/.test(method) ||
      (/^(?:text|find)$/.test(method) && JQUERY.test(receiver?.text ?? '')),
  );
  return [
    ...calls.flatMap(({ node, method, args }) => args.slice(0, 1).map((value) => ({ node, name: method, value }))),
    ...program.settings.filter(({ name }) => /^(?:textContent|innerText)$/.test(name)),
  ].map(({ node, name, value }) => {
    const sanitizer = { node, how: 'escape' as const, stops: [MARK.all] };
    return { sinkKind: 'html', node, name, takes: value, sanitizer, rate: () => undefined };
  });
}

/** Flask sends the text that a view returns as HTML. */
function viewSinks({ program, names }: Reader): Sink[] {
  const views = program.functions.filter((fn) => routesOf(fn).some((route) => route.includes('.route(')));
  return views
    .flatMap((view) => program.returns.get(view) ?? [])
    .filter((value) => program.shape(names.definition(value)).kind === 'concat')
    .map((node) => ({ sinkKind: 'html', node, name: 'the response', takes: node, rate: whenRemote }));
}

/** Where data become markup other than as the argument of a call. */
export function otherHtmlSinks(reader: Reader): Sink[] {
  const properties = reader.program.settings
    .filter(({ name }) => HTML_PROPERTY.test(name))
    .map(({ node, name, value }): Sink => ({ sinkKind: 'html', node, name, takes: value, rate: always }));
  return [...properties, ...viewSinks(reader), ...textSinks(reader)];
}
