// A file stays the same file through accept and rollback, with all that hangs on its inode.
import { execFileSync } from 'node:child_process';
import { linkSync, readFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../fixtures/repository.ts';
import { itWith } from '../../fixtures/toolchains.ts';
import { accept, agentChange, numbered, rollBack, workspace } from '../../fixtures/workspace.ts';

/** The owner, user 12345, the group, the mask and others, as the kernel stores them. */
const ACL = '0200000001000600ffffffff020004003930000004000400ffffffff10000400ffffffff20000400ffffffff';
const python = (code, file) =>
  execFileSync('python3', ['-c', `import os, sys; f = sys.argv[1]; ${code}`, file]).toString();
const attributesOf = (file) =>
  python('print([(name, os.getxattr(f, name).hex()) for name in sorted(os.listxattr(f))])', file);

itWith('python')('attributes, an ACL and a second link outlast an edit, a rename and their rollback', async () => {
  const { ws, root, folder } = await workspace({ edited: numbered(20), moved: numbered(30) });
  const [edited, moved, there] = ['edited', 'moved', 'there'].map((name) => join(root, name));
  for (const file of [edited, moved])
    python(
      `os.setxattr(f, 'user.tag', b'mine'); os.setxattr(f, 'system.posix_acl_access', bytes.fromhex('${ACL}'))`,
      file,
    );
  linkSync(edited, join(folder, 'twin'));
  const attributes = attributesOf(edited);
  expect(attributes).toContain(ACL);
  const change = await agentChange(ws, (dir) => {
    renameSync(join(dir, 'moved'), join(dir, 'there'));
    writeFiles(dir, { edited: 'short\n', there: numbered(30, { 2: 'two' }) });
  });
  const written = await accept(ws, change);
  expect([edited, there].map(attributesOf)).toEqual([attributes, attributes]);
  expect(readFileSync(join(folder, 'twin'), 'utf8')).toBe('short\n');
  await rollBack(ws, written);
  expect([edited, moved].map(attributesOf)).toEqual([attributes, attributes]);
  expect([join(folder, 'twin'), moved].map((file) => readFileSync(file, 'utf8'))).toEqual([numbered(20), numbered(30)]);
});

test.each([
  ['alike', 'one\n', 2],
  ['differently', 'other\n', 1],
])('two links of one file that a change edits %s each get their bytes', async (_, second, links) => {
  const { ws, root, read } = await workspace({ a: 'start\n' });
  linkSync(join(root, 'a'), join(root, 'b'));
  const written = await accept(ws, await agentChange(ws, { a: 'one\n', b: second }));
  expect([read('a'), read('b'), statSync(join(root, 'a')).nlink]).toEqual(['one\n', second, links]);
  await rollBack(ws, written);
  expect([read('a'), read('b')]).toEqual(['start\n', 'start\n']);
});
