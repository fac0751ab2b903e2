/** Finds the lists that tests take their cases from. One that is shorter here than for the owner fails nothing. */
import { posix } from 'node:path';
import { parentsOf } from '../../base/files.ts';
import type { RepoPath } from '../../record/path.ts';
import { splitLines } from '../../record/text.ts';
import { blockAt } from '../cite/test-source.ts';
import { isCodeLine } from './guards.ts';
import { withDefinitions } from './skip-condition.ts';

const TABLE = /\bparams *=(.*)|\bparametrize\([^,]*,(.*)|\b(?:test|it|describe)\.(?:each|for)\((.*?)\)[(`]/;
const LOOP = /\bfor\b.*?\b(?:of|in|range)\b(.*?)(?:[:{]\s*$|\) *[{\w])|^\s*(\S.*?)\.(?:forEach|each\w*)\b/;
const DECLARES_TEST = /\b(test|it|describe|specify)(\.\w+)?[ (]['"`\w]|\bt\.Run\(|\bsubTest\(|\bdefine_method\b/;
const LISTS_FOLDER =
  /\b(r?glob|read_?dir|listdir|iterdir|scandir|walk(dir)?|listFiles)(Sync|\.sync)?\(|\bDir(\[|\.(children|entries|each))/i;
const GOES_DEEP = /\*\/|rglob|walk|recursive/i;

export interface CaseList {
  line: number;
  /** The expression that gives the cases, with the definitions of the names in it. */
  source: string;
  /** It only lists a folder, so nothing else that it reads need give cases. */
  isListing: boolean;
}

/** `helpers` are the texts that it may take names from. */
export function caseListsIn(text: string, helpers: string[] = []): CaseList[] {
  const lines = splitLines(text);
  const sources = [lines, ...helpers.map(splitLines)];
  return lines.flatMap((own, at) => {
    if (!isCodeLine(own)) return [];
    const looped = LOOP.exec(own)?.slice(1).find(Boolean);
    const declares = looped && DECLARES_TEST.test(lines.slice(at, blockAt(lines, at + 1).end).join('\n'));
    const list = declares ? looped : TABLE.exec(own)?.slice(1).find(Boolean);
    const code = list ?? (LISTS_FOLDER.test(own) ? own : undefined);
    return code === undefined ? [] : { line: at + 1, source: withDefinitions(code, sources), isListing: !list };
  });
}

/** The paths that code would find by listing a folder which it names. */
export function listedIn(code: string, paths: RepoPath[]): RepoPath[] {
  if (!LISTS_FOLDER.test(code)) return [];
  const quoted = [...code.matchAll(/(['"`])(.*?)\1/g)].map((match) => match[2]!);
  const named = new Set(quoted.flatMap((text) => text.split('/')));
  const endings = quoted.flatMap((text) => /\*[\w-]*(\.\w+)$|^(\.\w+)$/.exec(text)?.slice(1).find(Boolean) ?? []);
  return paths.filter((path) => {
    const ending = posix.extname(path);
    if (/(^|\/)\.[^/]*$/.test(path) || (ending && endings.length > 0 && !endings.includes(ending))) return false;
    const folders = [...parentsOf(path).slice(GOES_DEEP.test(code) ? 0 : -1), path];
    return folders.some((folder) => named.has(posix.basename(folder)));
  });
}
