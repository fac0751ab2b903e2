import { chmod, lstat, mkdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import * as z from 'zod';
import { judgePath } from '../../policy/judge.ts';
import { containsMask } from '../../record/text.ts';
import { errnoOf, Failure } from '../../record/failure.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Place } from '../../sandbox/place.ts';
import { editableText } from '../../workspace/text.ts';
import { replaceOnce, rewrite } from '../../workspace/text-edit.ts';
import { deny, inputDetail } from '../gate.ts';
import type { Actor } from '../session.ts';
import { defineTool, type Tool, toolFailure } from '../tool.ts';
import { excerpt, LINE_RANGE } from './excerpt.ts';
import { howToFind } from './repo-path.ts';
import { permitPath, scratchFile } from './scratch-file.ts';

const LARGEST_FILE = 20_000_000;

/** Undefined when there is no such file. */
async function bytesOf({ file, path }: { file: string; path: string }): Promise<Uint8Array | undefined> {
  const stats = await lstat(file).catch((error: unknown) =>
    errnoOf(error) === 'ENOENT' ? undefined : Promise.reject(error),
  );
  if (!stats) return undefined;
  if (!stats.isFile()) throw toolFailure(`${path} is not a file. Use list for a folder.`);
  if (stats.size > LARGEST_FILE) throw toolFailure(`${path} is over 20 MB. Use shell for it.`);
  return readFile(file);
}

function missing(path: string): never {
  throw toolFailure(`There is no file ${path}. ${howToFind(path)}`);
}

/** A model may copy the numbers that `read` and `search` put before a line. */
function edited(bytes: Uint8Array, edit: { old: string; new: string }): Uint8Array {
  try {
    return replaceOnce(bytes, edit.old, edit.new);
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== 'no-match' || !/^\d+[:\s]/.test(edit.old)) throw error;
    throw toolFailure(`Line numbers are not part of the file: leave them out of old and new. ${error.message}`);
  }
}

function refuseMask(actor: Actor, path: string) {
  return deny(
    actor,
    `write ${path}`,
    'the text holds the mask of a secret, which would replace the real value. Edit around that line',
  );
}

/** The implementer's `read`, `edit`, `write`, `delete` and `restore`, on its scratch. `missed` holds the files whose last edit failed. */
export function fileTools(place: Place, base: FrozenTree, missed: Set<string>): Tool[] {
  const path = z.string();
  const summary = (input: { path: string }) => input.path;
  const reach = async (input: { path: string }, access: 'read' | 'write' | 'unlink', actor: Actor) => {
    const target = await scratchFile(place, input.path, access, actor);
    const detail = access === 'unlink' ? 'The file is to be deleted.' : inputDetail({ ...input, path: undefined });
    await permitPath(actor, access === 'read' ? 'read' : 'write', target.path, detail);
    return target;
  };
  return [
    defineTool({
      name: 'read',
      description: 'Read a text file. Each line comes after its number and a tab.',
      input: z.object({ path, ...LINE_RANGE }),
      summary,
      async run(input, actor) {
        const target = await reach(input, 'read', actor);
        const text = editableText((await bytesOf(target)) ?? missing(target.path));
        if (text === undefined) throw toolFailure(`${target.path} is binary.`);
        // The whole file is redacted first: half a private key is not recognised as one.
        return excerpt(splitLines(await actor.session.redactor.text(text)), input.start, input.end);
      },
    }),
    defineTool({
      name: 'edit',
      description:
        'Replace text that occurs exactly once in a file that you have read. Its encoding and line endings are kept.',
      input: z.object({ path, old: z.string().describe('The exact text, without line numbers.'), new: z.string() }),
      summary,
      async run(input, actor) {
        const target = await reach(input, 'write', actor);
        if (containsMask(input.new) && !containsMask(input.old)) throw await refuseMask(actor, target.path);
        const bytes = (await bytesOf(target)) ?? missing(target.path);
        missed.add(target.path);
        const after = edited(bytes, input);
        if (input.old === input.new)
          throw toolFailure('`new` is the same as `old`, so nothing has changed. Put the corrected text in `new`.');
        await writeFile(target.file, after);
        missed.delete(target.path);
        return `Edited ${target.path}.`;
      },
    }),
    defineTool({
      name: 'write',
      description: 'Create a file, or replace all of its content.',
      input: z.object({ path, content: z.string() }),
      summary,
      async run(input, actor) {
        const target = await reach(input, 'write', actor);
        if (containsMask(input.content)) throw await refuseMask(actor, target.path);
        const before = await bytesOf(target);
        const bytes = rewrite(before, input.content);
        await mkdir(dirname(target.file), { recursive: true });
        await writeFile(target.file, bytes);
        missed.delete(target.path);
        // A small model gives `write` only the part that it means to change.
        if (!before || bytes.length >= before.length / 2) return `Wrote ${target.path}.`;
        return `Wrote ${target.path}, which went from ${before.length} to ${bytes.length} bytes. If you meant to change only a part, use restore and then edit.`;
      },
    }),
    defineTool({
      name: 'delete',
      description: 'Delete one file.',
      input: z.object({ path }),
      summary,
      async run(input, actor) {
        const target = await reach(input, 'unlink', actor);
        const stats = await lstat(target.file).catch(() => missing(target.path));
        if (stats.isDirectory()) throw toolFailure(`${target.path} is a folder. Delete its files one by one.`);
        await rm(target.file);
        return `Deleted ${target.path}.`;
      },
    }),
    defineTool({
      name: 'restore',
      description: 'Undo all your changes to one file, even one outside the scope. A file that you created is removed.',
      input: z.object({ path }),
      summary,
      async run(input, actor) {
        const target = await scratchFile(place, input.path, 'unlink', actor);
        const { cause } = judgePath(actor.session.policy, actor.role, 'write', target.path);
        if (cause === 'hidden' || cause === 'reserved') await permitPath(actor, 'write', target.path);
        await permitPath(actor, 'read', target.path);
        await restore(base, target);
        return `Restored ${target.path}.`;
      },
    }),
  ];
}

async function restore(base: FrozenTree, { file, path }: { file: string; path: string }): Promise<void> {
  const mode = (await base.files()).find((entry) => entry.path === path)?.mode;
  const bytes = await base.read(path);
  await rm(file, { force: true });
  if (!bytes) return;
  await mkdir(dirname(file), { recursive: true });
  if (mode === '120000') return symlink(Buffer.from(bytes), file);
  await writeFile(file, bytes);
  if (mode === '100755') await chmod(file, 0o755);
}
