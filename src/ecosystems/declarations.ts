import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import type { RepoPath } from '../record/path.ts';
import { ECOSYSTEMS } from './ecosystems.ts';
import { isTestPath } from './test-files.ts';

const SUPPORT =
  /(^|\/)(_*(fixtures?|mocks|snapshots)_*|helpers?|support|utils?|testdata|tap-snapshots)(\/|\.\w+$)|[sS]etup[^/]*$/;
/** Tests in languages with no ecosystem here. */
const OTHER_SOURCES = /\.(exs|sh|bats)$/;

/** A test file that a runner can be pointed at, as opposed to a fixture or a helper. */
export function isRunnableTest(path: RepoPath): boolean {
  if (!isTestPath(path)) return false;
  const name = posix.basename(path);
  const ecosystem = ECOSYSTEMS.find(({ sources }) => sources.test(name));
  if (!(ecosystem ? (ecosystem.tests.runnable?.test(name) ?? true) : OTHER_SOURCES.test(name))) return false;
  if (/[._-](test|spec)\.\w+$|^test_/.test(name)) return !/(^|\/)(_*fixtures?_*|testdata|tap-snapshots)\//.test(path);
  return !SUPPORT.test(path);
}

/** A compiler checks these, and no runner. */
export const isTypeTest = (path: RepoPath) =>
  /test-d\b|\.types?\.|(^|\/)(types|typings|type-?tests?)\/.*\.[cm]?tsx?$/.test(path);

/** The titles of the tests that a file spells out, with their lines. */
export function declaredTests(text: string): { title: string; line: number }[] {
  const found = ECOSYSTEMS.flatMap(({ tests }) => (tests.declaration ? [...text.matchAll(tests.declaration)] : []));
  let [line, at] = [1, 0];
  return found
    .map((match) => ({ end: match.index + match[0].length, title: match.at(-1)! }))
    .toSorted((a, b) => a.end - b.end)
    .map(({ end, title }) => {
      line += text.slice(at, end).split('\n').length - 1;
      at = end;
      return { title: title.replace(/\\(.)/g, '$1'), line };
    });
}

/** Matches where source code spells a title: as a string, or as the name of a function, class or module. */
export function spelling(title: string): RegExp {
  // Go turns the spaces of a subtest's name into underscores.
  const quoted = escapeRegExp(title).replace(/[ _]/g, '[\\s_]+').replace(/['"`]/g, '\\\\?$&');
  // Parameters follow the name, and a Java class follows its package.
  const name = /^(?:[\w$]+\.)*([\w$]+)(?:[[(].*)?$/.exec(title)?.[1];
  const named = name ? `|\\b(?:def|func|fn|void|fun|class|mod)\\s+(?:\\(.*?\\) )?${escapeRegExp(name)}\\b` : '';
  return new RegExp(`['"\`]\\s*${quoted}\\s*['"\`]${named}`, 'g');
}
