import { posix } from 'node:path';
import type { RepoPath } from '../record/path.ts';
import { isTestPath } from './test-files.ts';

const DECLARATION =
  /(?<![\w.])(?:(?:t|tap)\.)?(?:test|it|specify)(?:\.\w+)?\(\s*(['"`])((?:\\.|(?!\1)[^\\\n]){1,300})\1|^\s*(?:async )?def (test\w*)|^func (Test\w+)/gm;
const SUPPORT =
  /(^|\/)(_*(fixtures?|mocks|snapshots)_*|helpers?|support|utils?|testdata|tap-snapshots)(\/|\.\w+$)|(^|\/)(conftest|__init__)\.py$|[sS]etup[^/]*$|\.d\.ts$/;

/** A test file that a runner can be pointed at, as opposed to a fixture or a helper. */
export function isRunnableTest(path: RepoPath): boolean {
  const name = posix.basename(path);
  if (!isTestPath(path) || !/\.([cm]?[jt]sx?|py|go|rs|java|kt|rb|php|c|cc|cpp|cxx|exs|sh|bats)$/.test(name))
    return false;
  if (/[._-](test|spec)\.\w+$|^test_/.test(name)) return !/(^|\/)(_*fixtures?_*|testdata)\//.test(path);
  return !SUPPORT.test(path) && (!name.endsWith('.py') || name.startsWith('test'));
}

/** The titles that a JavaScript, Python or Go file spells out, with their lines. */
export function declaredTests(text: string): { title: string; line: number }[] {
  let [line, at] = [1, 0];
  return [...text.matchAll(DECLARATION)].map((match) => {
    const end = match.index + match[0].length;
    line += text.slice(at, end).split('\n').length - 1;
    at = end;
    return { title: (match[2] ?? match[3] ?? match[4]!).replace(/\\(.)/g, '$1'), line };
  });
}

/** Matches where source code spells a title: as a string, or as the name of a function, class or module. */
export function spelling(title: string): RegExp {
  const escape = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  // Go turns the spaces of a subtest's name into underscores.
  const quoted = escape(title).replace(/[ _]/g, '[\\s_]+').replace(/['"`]/g, '\\\\?$&');
  // Parameters follow the name, and a Java class follows its package.
  const name = /^(?:[\w$]+\.)*([\w$]+)(?:[[(].*)?$/.exec(title)?.[1];
  const named = name ? `|\\b(?:def|func|fn|void|fun|class|mod)\\s+(?:\\(.*?\\) )?${escape(name)}\\b` : '';
  return new RegExp(`['"\`]\\s*${quoted}\\s*['"\`]${named}`, 'g');
}
