/** Puts our entries into a JSON file and takes them out, leaving its comments, its layout and all else as they are. */
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, type JSONPath, modify, parse, type ParseError, printParseErrorCode } from 'jsonc-parser';
import { isPlainObject } from 'es-toolkit';
import { Failure } from '../../record/failure.ts';
import type { Settings } from '../hosts.ts';

const OURS = /countersign(\.cmd)?['"]? hook (start|stop) --host /;

function unfit(file: string, why: string): Failure {
  return new Failure('usage', 'bad-settings', `${file} ${why}. Nothing was written. Mend it, and try again.`);
}

function read(text: string, file: string): Record<string, unknown> {
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  const [first] = errors;
  if (first)
    throw unfit(
      file,
      `is not valid JSON at line ${text.slice(0, first.offset).split('\n').length} (${printParseErrorCode(first.error)})`,
    );
  if (!isPlainObject(value)) throw unfit(file, 'holds no JSON object');
  return value;
}

const valueAt = (value: unknown, path: JSONPath) =>
  path.reduce<unknown>((inner, key) => (inner as Record<string, unknown> | null | undefined)?.[key], value);

/** Undefined removes what is there. */
function set(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = {
    insertSpaces: indent[0] === ' ',
    tabSize: indent.length,
    eol: text.includes('\r\n') ? '\r\n' : '\n',
  };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

/** Wherever the person has moved it to. */
function firstHook(value: unknown, path: JSONPath): JSONPath | undefined {
  if (!(value instanceof Object)) return undefined;
  if ('command' in value && OURS.test(String(value.command))) return path;
  const inner = Object.entries(value).map(([key, one]) =>
    firstHook(one, [...path, Array.isArray(value) ? Number(key) : key]),
  );
  return inner.find(Boolean);
}

/** With all above it that holds nothing else. */
function removed(text: string, path: JSONPath, file: string): string {
  const above = path.slice(0, -1);
  const isAlone = above.length > 0 && Object.keys(valueAt(read(text, file), above) as object).length === 1;
  return isAlone ? removed(text, above, file) : set(text, path, undefined);
}

/** Undefined if nothing is left that is worth a file. */
export function jsonWithout(text: string, { file, server, required = {} }: Settings): string | undefined {
  let rest = text;
  for (let path; (path = firstHook(read(rest, file).hooks, ['hooks']));) rest = removed(rest, path, file);
  if (server && valueAt(read(rest, file), [server[0], 'countersign']))
    rest = removed(rest, [server[0], 'countersign'], file);
  const isEmpty = isDeepStrictEqual({ ...required, ...read(rest, file) }, required) && !/\/[/*]/.test(rest);
  return isEmpty && rest !== text ? undefined : rest;
}

export function jsonWith(text: string, settings: Settings): string {
  const { file, hooks = {}, server, required = {} } = settings;
  const now = read(text, file);
  const lists = Object.entries(hooks).map(([event, item]) => ({
    path: ['hooks', event],
    item,
    list: valueAt(now, ['hooks', event]) ?? [],
  }));
  const wrong = [...(lists.length > 0 ? ['hooks'] : []), ...(server ? [server[0]] : [])].find(
    (key) => key in now && !isPlainObject(now[key]),
  );
  if (wrong) throw unfit(file, `has a "${wrong}" that is no object`);
  const odd = lists.find(({ list }) => !Array.isArray(list));
  if (odd) throw unfit(file, `has a "${odd.path.join('.')}" that is no list`);
  const hasHooks = lists.every(({ list, item }) => (list as unknown[]).some((one) => isDeepStrictEqual(one, item)));
  if (hasHooks && (!server || isDeepStrictEqual(valueAt(now, [server[0], 'countersign']), server[1]))) return text;

  let next = (text.trim() && jsonWithout(text, settings)) || '{}\n';
  for (const [key, value] of Object.entries(required)) if (!(key in read(next, file))) next = set(next, [key], value);
  for (const { path, item } of lists) next = set(next, [...path, -1], item);
  return server ? set(next, [server[0], 'countersign'], server[1]) : next;
}
