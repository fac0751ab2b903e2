import { present } from '../code/dialect.ts';
import type { Reader } from '../flow/reader.ts';
import type { Sink } from './sink.ts';
import { codeSink } from './code.ts';
import { htmlSink, otherHtmlSinks } from './html.ts';
import { pathSink } from './paths.ts';
import { shellSink } from './shell.ts';
import { sqlSink } from './sql.ts';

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
    const [sinkKind, all, rate] = found;
    const label = /^[\w.$]{1,40}$/.test(call.callee.text) ? call.callee.text : call.method;
    // In a chain of calls over several lines, the method's own line is the one to show.
    const node = call.receiver && call.receiver.endLine !== call.node.line ? call.callee.children.at(-1)! : call.node;
    return present(...all).map((takes): Sink => ({ sinkKind, node, name: label, takes, rate }));
  });
  return [...calls, ...otherHtmlSinks(reader)];
}
