import type { Call } from '../code/dialect.ts';
import type { Reader } from '../flow/reader.ts';
import { always, type Found, whenRemote } from './sink.ts';

const EVALUATES = /^(?:(?:eval|Function|AsyncFunction)(?:\.(?:apply|call))?|vm\.(?:runIn\w+|Script|compileFunction))$/;
const EVALUATES_PYTHON =
  /^(?:eval|exec|execfile|(?:pickle|cPickle|marshal|dill)\.loads?|yaml\.unsafe_load|(?:.*\.)?render_template_string)$/;
const LOADS_CODE = /^(?:__import__|importlib\.import_module|jinja2\.Template)$/;

export function codeSink(reader: Reader, call: Call, name: string): Found | undefined {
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
