import { createContext, Script } from 'node:vm';
import { range } from 'es-toolkit';
import * as z from 'zod';
import { groupBy } from '../../base/group-by.ts';
import { judgePath } from '../../policy/judge.ts';
import { matcher } from '../../policy/patterns.ts';
import { Side } from '../../record/change.ts';
import { errnoOf, messageOf } from '../../record/failure.ts';
import { displayPath, type RepoPath } from '../../record/path.ts';
import { count, splitLines } from '../../record/text.ts';
import type { FrozenTree, TreeFile } from '../../record/tree.ts';
import type { Actor } from '../session.ts';
import { defineTool, type Tool, toolFailure } from '../tool.ts';
import { clipLine } from './excerpt.ts';
import { repoPathOf } from './repo-path.ts';

const MOST_ENTRIES = 300;
const MOST_MATCHES = 80;
const LARGEST_SEARCHED = 2_000_000;
const SEARCH_MS = 20_000;
const FILES_AT_ONCE = 64;
const [USUAL_CONTEXT, MOST_CONTEXT] = [3, 40];
/** The more matches there are, the less context each gets. */
const MOST_LINES = 300;

const folder = z.string().default('').describe('A folder or file. Default: the whole repository.');

/** The input that chooses a tree, for an agent that has two. */
export function sideChoice(sided: boolean, unset = 'result') {
  const shape = sided ? { side: Side.optional().describe(`Default: ${unset}.`) } : {};
  return z.object(shape as { side: z.ZodOptional<typeof Side> });
}

/** `list` and `search` over the tree that `open` gives. With `sided`, the model chooses between base and result. */
export function browseTools(open: (side: Side) => Promise<FrozenTree>, { sided }: { sided: boolean }): Tool[] {
  const choice = sideChoice(sided);
  const list = defineTool({
    name: 'list',
    description: 'List the files under a folder. Ignored files and dependencies are left out.',
    input: choice.extend({ path: folder }),
    summary: ({ path }) => path,
    async run(input, actor) {
      const { root, files } = await visibleFiles(await open(input.side ?? 'result'), input.path, actor);
      return outline(root, files);
    },
  });
  const search = defineTool({
    name: 'search',
    description: 'Find the lines that match a JavaScript regular expression, with the lines around them.',
    input: choice.extend({
      pattern: z.string(),
      path: folder,
      glob: z.string().optional().describe('Only files that match this gitignore-style pattern, such as *.ts.'),
      ignoreCase: z.boolean().optional(),
      context: z.int().min(0).optional().describe(`Lines before and after each match. At most ${MOST_CONTEXT}.`),
    }),
    summary: ({ pattern }) => pattern,
    async run(input, actor) {
      const tree = await open(input.side ?? 'result');
      const { files } = await visibleFiles(tree, input.path, actor);
      const wanted = input.glob ? matcher([input.glob]) : () => true;
      return grep(
        tree,
        files.filter(({ path }) => wanted(path)),
        lineFinder(input.pattern, input.ignoreCase),
        input.context,
        actor,
      );
    },
  });
  return [list, search];
}

async function visibleFiles(tree: FrozenTree, spelled: string, { role, session }: Actor) {
  const root = repoPathOf(spelled);
  const files = (await tree.files()).filter(
    ({ path }) =>
      (!root || path === root || path.startsWith(`${root}/`)) &&
      judgePath(session.policy, role, 'read', path).permission === 'allow',
  );
  if (root && !files.length) throw toolFailure(`There are no files at ${spelled}. List the folder above it.`);
  return { root, files };
}

/** Every file if they fit, else the folder's own entries. */
function outline(root: string, files: TreeFile[]): string {
  if (files.length <= MOST_ENTRIES) return files.map(({ path }) => displayPath(path)).join('\n') || '[empty]';
  const entries = new Map<string, number>();
  for (const { path } of files) {
    const entry = path.slice(0, path.indexOf('/', root.length + 1) + 1) || path;
    entries.set(entry, (entries.get(entry) ?? 0) + 1);
  }
  const lines = [...entries].map(
    ([entry, held]) => displayPath(entry) + (entry.endsWith('/') ? ` (${count(held, 'file')})` : ''),
  );
  const more = lines.length > MOST_ENTRIES ? [`[${lines.length - MOST_ENTRIES} more. Use search with a glob.]`] : [];
  return [...lines.slice(0, MOST_ENTRIES), ...more].join('\n');
}

const FIND_LINES = new Script(
  'texts.map((lines) => lines.flatMap((line, index) => (pattern.test(line) ? [index] : [])))',
);

/** A model's pattern can backtrack without end, and only a `vm` time limit can interrupt that. */
function lineFinder(source: string, ignoreCase = false): (texts: string[][]) => number[][] {
  const context = createContext();
  return (texts) => {
    try {
      Object.assign(context, { texts, pattern: new RegExp(source, ignoreCase ? 'i' : '') });
      return FIND_LINES.runInContext(context, { timeout: 2000 }) as number[][];
    } catch (error) {
      const slow = errnoOf(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
      throw toolFailure(
        slow ? 'That pattern takes too long. Use a simpler one.' : `${messageOf(error)}. Escape special characters.`,
      );
    }
  };
}

async function grep(
  tree: FrozenTree,
  all: TreeFile[],
  find: ReturnType<typeof lineFinder>,
  context = USUAL_CONTEXT,
  { session, signal }: Actor,
): Promise<string> {
  const files = all.filter(({ size }) => size <= LARGEST_SEARCHED);
  const matches: Match[] = [];
  const deadline = Date.now() + SEARCH_MS;
  let searched = 0;
  for (
    ;
    searched < files.length && matches.length <= MOST_MATCHES && Date.now() < deadline;
    searched += FILES_AT_ONCE
  ) {
    signal.throwIfAborted();
    const batch = files.slice(searched, searched + FILES_AT_ONCE);
    const texts = await Promise.all(batch.map(async ({ path }) => (await tree.readText(path)) ?? ''));
    for (const [index, hits] of find(texts.map(splitLines)).entries()) {
      if (!hits.length || matches.length > MOST_MATCHES) continue;
      // Matched again once redacted, so that a search cannot guess a secret letter by letter.
      const lines = splitLines(await session.redactor.text(texts[index]!));
      for (const hit of find([lines])[0]!.slice(0, MOST_MATCHES + 1)) {
        matches.push({ path: batch[index]!.path, lines, hit });
      }
    }
  }
  const cut = matches.length > MOST_MATCHES || searched < files.length;
  return [
    ...(matches.length
      ? withContext(matches.slice(0, MOST_MATCHES), context)
      : ['No matches. To see what a file holds, call read.']),
    ...(cut
      ? [`[A search stops at ${MOST_MATCHES} matches or ${SEARCH_MS / 1000} s. Narrow it with path or glob.]`]
      : []),
    ...(all.length > files.length ? [`[${count(all.length - files.length, 'file')} over 2 MB not searched.]`] : []),
  ].join('\n');
}

interface Match {
  path: RepoPath;
  lines: string[];
  hit: number;
}

/** As grep prints them: a colon after a match's number, a hyphen after any other. */
function withContext(matches: Match[], wanted: number): string[] {
  const around = Math.min(wanted, MOST_CONTEXT, Math.floor((MOST_LINES / matches.length - 1) / 2));
  return [...groupBy(matches, ({ path }) => path)].flatMap(([path, inFile]) => {
    const [{ lines }, hits] = [inFile[0]!, new Set(inFile.map(({ hit }) => hit))];
    const shown = new Set(
      [...hits].flatMap((hit) => range(Math.max(0, hit - around), Math.min(lines.length, hit + around + 1))),
    );
    return [...shown].flatMap((at) => {
      const text = clipLine(lines[at]!, 200);
      const mark = hits.has(at) ? ':' : '-';
      const row = `${displayPath(path)}${mark}${at + 1}${mark} ${text}`;
      return around > 0 && !shown.has(at + 1) ? [row, '--'] : row;
    });
  });
}
