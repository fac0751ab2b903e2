/**
 * The history that a scratch shows: the checkout's commits and tags, for `git describe` and `git log`. Each commit is
 * written anew with an empty tree, so that no file comes back through it.
 */
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import * as z from 'zod';
import { readJsonFile } from '../ledger/json-file.ts';
import { draftOf } from '../ledger/owner.ts';
import { checkoutGit } from './checkout.ts';
import type { Store } from './store.ts';
import { renameWhenFree } from '../base/locked-files.ts';

const MOST_COMMITS = 10_000;

/** Texts are Latin-1, which keeps every byte. */
const History = z.object({
  /** HEAD's commit without its `tree` line, which each scratch gives it. */
  head: z.string(),
  /** Each tag that is not on HEAD, with its object. */
  refs: z.array(z.tuple([z.string(), z.string()])),
  /** The tags on HEAD, each with its tag object after the `type` line, or null for a lightweight one. */
  tagsOnHead: z.array(z.tuple([z.string(), z.string().nullable()])),
});
export type ScratchHistory = z.infer<typeof History> & { branch: string | undefined; objects: string };

interface Tag {
  name: string;
  commit: string;
  /** Empty for a lightweight tag. */
  tagger: string;
  subject: string;
}

const latin1 = async (output: Promise<Buffer>) => (await output).toString('latin1');

/** Undefined before the first commit. It is kept in `cache` until HEAD or a tag moves. */
export async function scratchHistory(store: Store, cache: string): Promise<ScratchHistory | undefined> {
  const { root } = store.checkout;
  const fields = '%(refname)%00%(objectname)%00%(*objectname)%00%(tagger)%00%(subject)';
  const [where, listing] = await Promise.all([
    latin1(checkoutGit(root, ['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--'], { accepts: () => true })),
    latin1(checkoutGit(root, ['for-each-ref', `--format=${fields}`, 'refs/tags'])),
  ]);
  const [head = '', ref = ''] = where.split('\n');
  if (!/^[0-9a-f]{40,}$/.test(head)) return undefined;
  const folder = join(
    cache,
    `history-${createHash('sha256')
      .update(head + listing)
      .digest('hex')
      .slice(0, 16)}`,
  );
  if (!existsSync(folder)) await writeHistory(store, folder, head, listing.split('\n').filter(Boolean).map(tagOf));
  await utimes(folder, new Date(), new Date());
  const history = await readJsonFile(join(folder, 'about.json'), History);
  const branch = ref.startsWith('refs/heads/') ? ref : undefined;
  return history && { ...history, branch, objects: join(folder, 'objects') };
}

function tagOf(line: string): Tag {
  const [name = '', object = '', peeled = '', tagger = '', subject = ''] = line.split('\0');
  return { name, commit: peeled || object, tagger: peeled && personOf(tagger), subject };
}

/** Old repositories hold names and dates that git reads and no longer writes. */
function personOf(line: string): string {
  const [, name = '', email = '', date = '0 +0000'] = /^([^<>]*?) ?<([^<>]*)> (\d+ [+-]\d{4})$/.exec(line) ?? [];
  return `${name || 'unknown'} <${email}> ${date}`;
}

async function writeHistory(store: Store, folder: string, head: string, tags: Tag[]): Promise<void> {
  const format = '--format=%x00%H%x00%P%x00%an <%ae> %ad%x00%cn <%ce> %cd%x00%B';
  const options = [
    '--no-commit-header',
    '--date=raw',
    '--encoding=UTF-8',
    format,
    '--date-order',
    `--max-count=${MOST_COMMITS}`,
  ];
  const list = async (...revisions: string[]) => {
    const fields = (await latin1(checkoutGit(store.checkout.root, ['rev-list', ...options, ...revisions, '--'])))
      .split('\0')
      .slice(1);
    return Array.from({ length: fields.length / 5 }, (_, at) => fields.slice(at * 5, at * 5 + 5)).toReversed();
  };
  // Tags on other branches come second, so that they cannot crowd out HEAD's own past.
  const commits = [...(await list(head)), ...(await list('--tags', '--not', head))];
  const marks = new Map<string, number>();
  const data = (text: string) => `data ${text.length}\n${text}\n`;
  const stream: string[] = [];
  let top = { parents: [] as number[], rest: '' };
  for (const [id = '', parents = '', author = '', committer = '', body = ''] of commits) {
    const known = parents.split(' ').flatMap((parent) => marks.get(parent) ?? []);
    const [people, message] = [
      `author ${personOf(author)}\ncommitter ${personOf(committer)}\n`,
      body.replace(/\n$/, ''),
    ];
    marks.set(id, marks.size + 1);
    const links = known.map((mark, at) => `${at === 0 ? 'from' : 'merge'} :${mark}\n`).join('');
    stream.push(
      `reset refs/heads/all\ncommit refs/heads/all\nmark :${marks.size}\n${people}${data(message)}${links}\n`,
    );
    if (id === head) top = { parents: known, rest: `${people}\n${message}` };
  }

  const draft = draftOf(folder);
  await mkdir(draft, { recursive: true });
  try {
    const env = { GIT_DIR: draft };
    await store.git(['init', '-q', '--bare', '--template=', `--object-format=${store.checkout.objectFormat}`], { env });
    const input = Buffer.from(stream.join(''), 'latin1');
    await store.git(
      ['fast-import', '--quiet', '--force', '--date-format=raw-permissive', `--export-marks=${join(draft, 'marks')}`],
      { env, input },
    );
    const ids = new Map(
      (await readFile(join(draft, 'marks'), 'utf8'))
        .split('\n')
        .map((line) => [Number(line.slice(1).split(' ')[0]), line.split(' ')[1]]),
    );
    const history: z.infer<typeof History> = {
      head: `${top.parents.map((mark) => `parent ${ids.get(mark)}\n`).join('')}${top.rest}`,
      refs: [],
      tagsOnHead: [],
    };
    for (const { name, commit, tagger, subject } of tags.filter((tag) => marks.has(tag.commit))) {
      const annotation = tagger ? `tag ${name.slice('refs/tags/'.length)}\ntagger ${tagger}\n\n${subject}\n` : null;
      if (commit === head) history.tagsOnHead.push([name, annotation]);
      else
        history.refs.push([
          name,
          await writeTag(store, join(draft, 'objects'), ids.get(marks.get(commit)!)!, annotation),
        ]);
    }
    await writeFile(join(draft, 'about.json'), JSON.stringify(history));
    // Another process may have made it first.
    await renameWhenFree(draft, folder).catch((error: unknown) =>
      existsSync(folder) ? undefined : Promise.reject(error),
    );
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** The object that a tag's ref holds. */
export async function writeTag(
  store: Store,
  objects: string,
  commit: string,
  annotation: string | null,
): Promise<string> {
  if (annotation === null) return commit;
  return store.write('tag', Buffer.from(`object ${commit}\ntype commit\n${annotation}`, 'latin1'), objects);
}
