import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { type Call, present } from '../code/dialect.ts';
import { dataOf, type TaintedValue, textsOf } from '../flow/tainted-value.ts';
import type { Reader } from '../flow/reader.ts';
import { type Found, whenInput, whenRemote } from './sink.ts';

const FILE_MODULE =
  /^(?:[\w-]+[-/])?fs(?:[-/]\w+)?\.|^shutil\.|^os\.(?:remove|unlink|rename|replace|mkdir|makedirs|rmdir|listdir|scandir|chmod|chown|link|symlink|open)$|^(?:io\.|codecs\.|aiofiles\.)open$/;
const FILE_METHOD =
  /^(?:(?:readFile|writeFile|appendFile|readdir|unlink|mkdirp?|rimraf)(?:Sync|Async)?|create(?:Read|Write)Stream|send_file|send[fF]ile|FileResponse)$/;
const TWO_PATHS = /^(?:copy|cp|rename|replace|move|link|symlink)/;
const PATH_METHOD = /^(?:read_text|read_bytes|write_text|write_bytes)$/;
/** Much besides a path has these. */
const COMMON_PATH_METHOD = /^(?:open|unlink|mkdir|rmdir|touch|iterdir)$/;

function isPathObject({ program, names }: Reader, node: SyntaxNode | undefined): boolean {
  const defined = node && program.dialect.id === 'python' ? names.definition(node) : undefined;
  if (defined?.field('operator')?.type === '/') return true;
  return defined?.type === 'call' && /^pathlib\.|\.joinpath\(\)/.test(names.qualified(defined));
}

export function pathSink(reader: Reader, call: Call, name: string): Found | undefined {
  const { method, args } = call;
  const opens =
    (name === 'open' && reader.program.dialect.id === 'python') || /^res\w*\.download$/.test(call.callee.text);
  const byReceiver =
    PATH_METHOD.test(method) || (COMMON_PATH_METHOD.test(method) && isPathObject(reader, call.receiver));
  // An upload is a part of the request, and saves itself.
  const saves =
    method === 'save' &&
    call.receiver &&
    dataOf(reader.value(call.receiver)).some(({ origin }) => /\.files\b/.test(origin));
  if (!opens && !saves && !byReceiver && !FILE_MODULE.test(name) && !FILE_METHOD.test(method)) return undefined;
  if (
    /^(?:f(?!ile)|close|read(?:Sync)?$|write(?:Sync)?$|which|copyfileobj)/.test(method) ||
    (name.includes('()') && !FILE_METHOD.test(method) && !byReceiver && !saves)
  )
    return undefined;
  if (method.startsWith('send') && reader.names.option(call, 'root')) return undefined;
  const paths = byReceiver
    ? present(call.receiver)
    : present(...args.slice(0, TWO_PATHS.test(method) ? 2 : 1), call.keywords.get('file'), call.keywords.get('path'));
  // Whoever hands over a whole path may name any file. A name that is put under a folder is meant to stay there.
  const underFolder = (tainted: TaintedValue) =>
    paths.some((path) => {
      const value = reader.value(path);
      const last = value.findLastIndex((piece) => typeof piece !== 'string');
      const own = dataOf(value).at(-1);
      return (
        own &&
        (tainted.entry || (own.origin === tainted.origin && own.derived === tainted.derived)) &&
        textsOf(value.slice(0, last)).some((text) => text.includes('/'))
      );
    });
  // Programs put names of their own, from a listing or a setting, under folders all day.
  const isGiven = ({ source, derived, entry }: TaintedValue) =>
    /^(?:caller|command-line)$/.test(source) && !derived && !entry;
  return [
    'path',
    paths,
    (tainted) => (isGiven(tainted) && underFolder(tainted) ? whenInput(tainted) : whenRemote(tainted)),
  ];
}
