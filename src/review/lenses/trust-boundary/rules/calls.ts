import type { SyntaxNode } from '../../../syntax/node.ts';
import { type Call, present } from '../code/dialect.ts';
import { type Danger, dataOf, type Datum, outline, textsOf } from '../flow/datum.ts';
import { MARK } from '../flow/defences.ts';
import { literalOf, type Reader } from '../flow/reader.ts';
import { looksLikeSql } from './built-text.ts';
import { always, type Sink, whenInput, whenRemote } from './sink.ts';

const SHELL =
  /^(?:child_process\.exec(?:Sync)?|os\.(?:system|popen\d?)|(?:subprocess|commands)\.get(?:status)?output|asyncio\.create_subprocess_shell)$/;
/** What wrappers of a shell are called, whichever package they come from. */
const SHELL_NAME = /^(?:exec(?:Sync|Async|Promise|Command|Cmd|Shell)?|exec_command|sh|shell(?:Sync|Exec)?)$/;
const SHELL_RECEIVER = /(?:^|\.)(?:cp|shell|sh|ssh|child_?[pP]rocess|proc)$/;
const STARTS_PROGRAM = /(?:^|\.)(?:spawn|execFile|execa)\w*$|^subprocess\.|^os\.(?:exec|spawn)|create_subprocess_exec$/;
const SHELL_PROGRAM = /(?:^|[/\\])(?:sh|bash|zsh|dash|cmd|powershell|pwsh)(?:\.exe)?$/;

const EVALUATES = /^(?:(?:eval|Function|AsyncFunction)(?:\.(?:apply|call))?|vm\.(?:runIn\w+|Script|compileFunction))$/;
const EVALUATES_PYTHON =
  /^(?:eval|exec|execfile|(?:pickle|cPickle|marshal|dill)\.loads?|yaml\.unsafe_load|(?:.*\.)?render_template_string)$/;
const LOADS_CODE = /^(?:__import__|importlib\.import_module|jinja2\.Template)$/;

const RUNS_SQL =
  /^(?:query|execute|executemany|executescript|exec|raw|literal|prepare|run|all|get|text|read_sql\w*|\$(?:query|execute)RawUnsafe|\w+Raw)$/;

/** The way out of a query builder, where even a fragment is SQL. */
const RAW_SQL = /^(?:literal|(?:where|having|join|orderBy|groupBy|select)Raw|\$\w+RawUnsafe)$/i;

const JQUERY = /^(?:\$|jQuery)|\.\$/;
const WRITES_HTML =
  /^(?:insertAdjacentHTML|createContextualFragment|setHTMLUnsafe|bypassSecurityTrustHtml|mark_safe|Markup|SafeString|html)$/;
const HTML_PROPERTY = /^(?:innerHTML|outerHTML|srcdoc|__html)$/;
const RESPONDS =
  /^(?:res|resp|response|reply)\b.*\.(?:send|end|write)$|(?:^|\.)(?:HttpResponse|HTMLResponse|make_response)$/;

const FILE_MODULE =
  /^(?:[\w-]+[-/])?fs(?:[-/]\w+)?\.|^shutil\.|^os\.(?:remove|unlink|rename|replace|mkdir|makedirs|rmdir|listdir|scandir|chmod|chown|link|symlink|open)$|^(?:io\.|codecs\.|aiofiles\.)open$/;
const FILE_METHOD =
  /^(?:(?:readFile|writeFile|appendFile|readdir|unlink|mkdirp?|rimraf)(?:Sync|Async)?|create(?:Read|Write)Stream|send_file|send[fF]ile|FileResponse)$/;
const TWO_PATHS = /^(?:copy|cp|rename|replace|move|link|symlink)/;
const PATH_METHOD = /^(?:read_text|read_bytes|write_text|write_bytes)$/;

type Found = [danger: Danger, takes: (SyntaxNode | undefined)[], rate: Sink['rate']];

function shellSink(reader: Reader, call: Call, name: string): Found | undefined {
  const { names, program } = reader;
  const { method, receiver, args } = call;
  const command = args[0] ?? call.keywords.get('args') ?? call.keywords.get('cmd');
  if (SHELL.test(name)) return ['shell', [command], always];
  if (STARTS_PROGRAM.test(name)) {
    const list = args
      .map((argument) => program.shape(names.definition(argument)))
      .find((shape) => shape.kind === 'list');
    const option = names.option(call, 'shell');
    if (option && !/^(?:false|null|0)$/.test(literalOf(reader, option) ?? '')) {
      const extra =
        program.dialect.id === 'javascript' && args[1] && !names.property(args[1], 'shell') ? args[1] : undefined;
      return ['shell', [command, extra], always];
    }
    const words = [command, ...(list?.items ?? [])];
    const flag = words.findIndex((word) => /^(?:-l?c|\/c|-Command)$/i.test(literalOf(reader, word) ?? ''));
    const shell = words.slice(0, Math.max(flag, 0)).some((word) => SHELL_PROGRAM.test(literalOf(reader, word) ?? ''));
    return shell ? ['shell', [words[flag + 1]], always] : undefined;
  }
  if (!SHELL_NAME.test(method) || !command || (args[1] && program.shape(args[1]).kind === 'list')) return undefined;
  // `exec` is also how patterns match, queries run and Python evaluates.
  const imported = receiver && names.isImported(receiver) && /sh|exec|process|command/.test(names.qualified(receiver));
  const wrapper = receiver
    ? imported || SHELL_RECEIVER.test(receiver.text)
    : program.dialect.id === 'javascript' && !name.includes('RegExp');
  return wrapper ? ['shell', [command], always] : undefined;
}

function codeSink(reader: Reader, call: Call, name: string): Found | undefined {
  const [first] = call.args;
  if (!first) return undefined;
  if (LOADS_CODE.test(name) || call.method === 'require' || call.method === 'import')
    return ['code', [first], whenRemote];
  if (reader.program.dialect.id === 'python') {
    const unsafeYaml = name === 'yaml.load' && !/Safe|Base/.test(call.node.text);
    return unsafeYaml || EVALUATES_PYTHON.test(name) ? ['code', [first], always] : undefined;
  }
  if (EVALUATES.test(name))
    return ['code', /Function|\.(?:apply|call)$/.test(name) && !name.startsWith('vm') ? call.args : [first], always];
  const timed =
    /^set(?:Timeout|Interval)$/.test(name) && reader.program.shape(reader.names.definition(first)).kind === 'concat';
  return timed ? ['code', [first], always] : undefined;
}

function sqlSink(reader: Reader, call: Call): Found | undefined {
  const [first] = call.args;
  // A tag receives the values of its template apart from the text.
  if (!first || first.parent === call.node || !RUNS_SQL.test(call.method)) return undefined;
  const statement = reader.names.property(first, 'sql') ?? reader.names.property(first, 'text') ?? first;
  if (reader.program.shape(reader.names.definition(statement)).kind === 'record') return undefined;
  if (looksLikeSql(outline(reader.value(statement), ' '))) return ['sql', [statement], always];
  const pieced = reader.program.shape(reader.names.definition(statement)).kind === 'concat';
  if (pieced && RAW_SQL.test(call.method)) return ['sql', [statement], always];
  const certain =
    /^(?:query|execute\w*|raw|.*Raw\w*)$/.test(call.method) &&
    /db|sql|conn|cur|pool|client|database|session/i.test(call.receiver?.text ?? '');
  // A wrapper that hands on its parameter shows what it runs only at its callers.
  const rate = (datum: Datum) =>
    datum.entry && datum.steps.some((step) => looksLikeSql(step.text)) ? always(datum) : whenRemote(datum);
  return certain ? ['sql', [statement], rate] : undefined;
}

function htmlSink(reader: Reader, call: Call, name: string): Found | undefined {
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
    (datum) => (datum.whole && /\.(?:body|query|params|headers)$/.test(datum.origin) ? undefined : whenRemote(datum)),
  ];
}

function pathSink(reader: Reader, call: Call, name: string): Found | undefined {
  const { method, args } = call;
  const opens =
    (name === 'open' && reader.program.dialect.id === 'python') || /^res\w*\.download$/.test(call.callee.text);
  const byReceiver = PATH_METHOD.test(method);
  if (!opens && !byReceiver && !FILE_MODULE.test(name) && !FILE_METHOD.test(method)) return undefined;
  if (
    /^(?:f(?!ile)|close|read(?:Sync)?$|write(?:Sync)?$|which|copyfileobj)/.test(method) ||
    (name.includes('()') && !FILE_METHOD.test(method) && !byReceiver)
  )
    return undefined;
  if (method.startsWith('send') && reader.names.option(call, 'root')) return undefined;
  const paths = byReceiver ? present(call.receiver) : args.slice(0, TWO_PATHS.test(method) ? 2 : 1);
  // Whoever hands over a whole path may name any file. A name that is put under a folder is meant to stay there.
  const underFolder = (datum: Datum) =>
    paths.some((path) => {
      const value = reader.value(path);
      const last = value.findLastIndex((piece) => typeof piece !== 'string');
      const own = dataOf(value).at(-1);
      return (
        own &&
        (datum.entry || own.origin === datum.origin) &&
        textsOf(value.slice(0, last)).some((text) => text.includes('/'))
      );
    });
  return ['path', paths, (datum) => (underFolder(datum) && !datum.entry ? whenInput(datum) : whenRemote(datum))];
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
    const defence = { node, how: 'escape' as const, stops: [MARK.all] };
    return { danger: 'html', node, name, takes: value, defence, rate: () => undefined };
  });
}

/** Calls and properties that hand data to a shell, an interpreter, a database, a page or the file system. */
export function callSinks(reader: Reader): Sink[] {
  const { program, names } = reader;
  const calls = program.calls.flatMap((call) => {
    if (names.localFunction(call.callee)) return [];
    const name = names.qualified(call.callee);
    const found =
      codeSink(reader, call, name) ??
      sqlSink(reader, call) ??
      shellSink(reader, call, name) ??
      htmlSink(reader, call, name) ??
      pathSink(reader, call, name);
    if (!found) return [];
    const [danger, all, rate] = found;
    const label = /^[\w.$]{1,40}$/.test(call.callee.text) ? call.callee.text : call.method;
    // In a chain of calls over several lines, the method's own line is the one to show.
    const node = call.receiver && call.receiver.endLine !== call.node.line ? call.callee.children.at(-1)! : call.node;
    return present(...all).map((takes): Sink => ({ danger, node, name: label, takes, rate }));
  });
  const properties = program.settings
    .filter(({ name }) => HTML_PROPERTY.test(name))
    .map(({ node, name, value }): Sink => ({ danger: 'html', node, name, takes: value, rate: always }));
  return [...calls, ...properties, ...textSinks(reader)];
}
