import type { Call } from '../code/dialect.ts';
import { wordsOf } from '../code/names.ts';
import { tokensStopped } from '../regex/language.ts';
import type { SinkKind, Sanitizer } from './tainted-value.ts';
import { MARK, tokenOf } from './sanitizers.ts';
import { literalOf, type Reader, regexUse } from './reader.ts';

const NUMERIC =
  /^(?:(?:Number\.)?parse(?:Int|Float)|Number|BigInt|Boolean|Math\.\w+|int|float|bool|round|(?:uuid\.)?UUID|.*\.(?:toFixed|hexdigest|digest))$/;
/** Names that say without doubt that the function makes its argument safe. */
const ESCAPER =
  /\b(?:esc|escaped?|escaper|saniti[sz]er?|saniti[sz]ed|purify|xss|htmlspecialchars|strip ?tags)\b|^(?:escape|sanitize)|\b(?:html|xml|entities|attr|attribute) encode\b|\bencode (?:html|xml|entities|attr)|\b(?:shlex|shell|sh|pipes) ?(?:quote|join)\b|\bbleach clean\b/;
/** Names that usually do. */
const LIKELY_ESCAPER = /\b(?:quoted?|encode|clean|slug|slugify|safe|secure|urlencode|enquote|identifier)\b/;
const NO_ESCAPER =
  /\b(?:un ?escape|unquote|decode|unsafe|mark safe|safe (?:string|load|dump|parse)|is|has|should|needs?)\b|^encode$/;
const SUBJECTS: [RegExp, SinkKind[]][] = [
  [/\b(?:reg ?exp?|re escape)\b/, []],
  [/\b(?:html|xml|xss|purify|entities|attr|attribute|tags|bleach|markupsafe)\b/, ['html']],
  [/\b(?:shlex|shell|sh|pipes)\b/, ['shell']],
  [/\bsql\b/, ['sql']],
];

/** The words of a callee's own name, and of the module that it comes from. */
function calleeWords({ names }: Reader, call: Call): string {
  return wordsOf(names.isImported(call.callee) ? `${names.qualified(call.callee)} ${call.method}` : call.method);
}

export function isEscaperName(name: string): boolean {
  return ESCAPER.test(wordsOf(name)) && !NO_ESCAPER.test(wordsOf(name));
}

export function isEscaper(reader: Reader, call: Call): boolean {
  if (call.args.length === 0 || NO_ESCAPER.test(wordsOf(call.method))) return false;
  return isEscaperName(call.method) || ESCAPER.test(calleeWords(reader, call));
}

/** What replacing text in a string keeps out. Undefined when the call is no replacement. */
export function replacementStops(reader: Reader, call: Call): string[] | undefined {
  const split = call.method === 'join' && call.receiver ? reader.program.shape(call.receiver) : undefined;
  if (split?.kind === 'call' && split.method === 'split') {
    const token = tokenOf(literalOf(reader, split.args[0]) ?? '');
    return token && token !== '/' && token !== literalOf(reader, call.args[0]) ? [token] : undefined;
  }
  if (!/^(?:replace|replaceAll|sub)$/.test(call.method)) return undefined;
  const use = regexUse(reader, call);
  if (use) return tokensStopped(use.regex, 'replace');
  const token = tokenOf(literalOf(reader, call.args[0]) ?? '');
  const everywhere = call.method === 'replaceAll' || reader.program.dialect.id === 'python';
  return token && (everywhere || token === '..') ? [token] : [];
}

/** The sanitizer that a call is by its name, for the data that it takes and returns. */
export function escapeOf(reader: Reader, call: Call): Sanitizer | undefined {
  const escape = (stops: string[], only?: SinkKind[]): Sanitizer => ({ node: call.node, how: 'escape', stops, only });
  const name = reader.names.qualified(call.callee);
  if (NUMERIC.test(name)) return escape([MARK.all]);
  if (/^(?:JSON\.stringify|json\.dumps|repr)$/.test(name)) return escape(['"', '\\'], ['code', 'shell']);
  // It leaves alone all that has a meaning in an address, which includes ; $ ' and /.
  if (name === 'encodeURI') return escape(['<', '>', '"'], ['html', 'code']);
  if (call.method === 'basename') return escape([MARK.all], ['path']);
  if (/^(?:path|os\.path|posixpath)\b/.test(name)) {
    // Joined to the root, a path loses every leading `..`.
    if (/^(?:join|resolve)$/.test(call.method) && literalOf(reader, call.args[0]) === '/')
      return escape(['..'], ['path']);
    return call.method.startsWith('norm') ? escape([MARK.normal], ['path']) : undefined;
  }
  const own = wordsOf(call.method);
  if (!isEscaper(reader, call) && (!LIKELY_ESCAPER.test(own) || NO_ESCAPER.test(own))) return undefined;
  const words = calleeWords(reader, call);
  return escape([MARK.all], SUBJECTS.find(([subject]) => subject.test(words))?.[1]);
}
