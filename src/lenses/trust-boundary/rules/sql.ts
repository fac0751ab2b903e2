import type { Call } from '../code/dialect.ts';
import { type TaintedValue, outline } from '../flow/tainted-value.ts';
import type { Reader } from '../flow/reader.ts';
import { looksLikeSql } from './built-text.ts';
import { always, type Found, whenRemote } from './sink.ts';

const RUNS_SQL =
  /^(?:query|execute|executemany|executescript|exec|raw|literal|prepare|run|all|get|text|read_sql\w*|\$(?:query|execute)RawUnsafe|\w+Raw)$/;
/** A query builder takes a condition as text too. */
const SQL_CLAUSE = /^(?:(?:and|or)(?:Where|Having)|where|having)$/;

/** The way out of a query builder, where even a fragment is SQL. */
const RAW_SQL = /^(?:literal|(?:where|having|join|orderBy|groupBy|select)Raw|\$\w+RawUnsafe)$/i;

export function sqlSink(reader: Reader, call: Call): Found | undefined {
  const [first] = call.args;
  // A tag receives the values of its template apart from the text.
  if (!first || first.parent === call.node) return undefined;
  if (SQL_CLAUSE.test(call.method)) {
    const isText = reader.program.shape(reader.names.definition(first)).kind === 'concat';
    return isText && /=|[<>]|\b(?:like|in)\b/i.test(outline(reader.value(first)))
      ? ['sql', [first], whenRemote]
      : undefined;
  }
  if (!RUNS_SQL.test(call.method)) return undefined;
  // Schema libraries and parsers have a `literal` too.
  if (call.method === 'literal' && !/sequelize|sql|\bdb\b/i.test(reader.names.qualified(call.callee))) return undefined;
  const statement = reader.names.property(first, 'sql') ?? reader.names.property(first, 'text') ?? first;
  if (reader.program.shape(reader.names.definition(statement)).kind === 'record') return undefined;
  if (looksLikeSql(outline(reader.value(statement), ' '))) return ['sql', [statement], always];
  const pieced = reader.program.shape(reader.names.definition(statement)).kind === 'concat';
  if (pieced && RAW_SQL.test(call.method)) return ['sql', [statement], always];
  const certain =
    /^(?:query|execute\w*|raw|.*Raw\w*)$/.test(call.method) &&
    /db|sql|conn|cur|pool|client|database|session/i.test(call.receiver?.text ?? '');
  // A wrapper that hands on its parameter shows what it runs only at its callers.
  const rate = (tainted: TaintedValue) =>
    tainted.entry && tainted.steps.some((step) => looksLikeSql(step.text)) ? always(tainted) : whenRemote(tainted);
  return certain ? ['sql', [statement], rate] : undefined;
}
