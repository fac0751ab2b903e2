import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../fixtures/repository.ts';
import { accept, agentChange, diskState, rollBack, shell, workspace } from '../../fixtures/workspace.ts';

/** What is there, and the edit. The same edit is made by hand in a copy, which is what accept must equal. */
const KINDS = {
  'CRLF and mixed endings': [`printf 'a\\r\\nb\\nc\\r\\n' >f`, `printf 'a\\r\\nB\\nc\\r\\n' >f`],
  'a BOM and Latin-1': [`printf '\\357\\273\\277a\\n' >f; printf 'caf\\351\\n' >g`, `echo b >>f; printf '\\231' >>g`],
  'UTF-16': [`printf '\\377\\376a\\0\\n\\0' >f`, `printf 'b\\0' >>f`],
  'no final newline, empty and binary': [
    `printf a >f; printf '\\0\\1' >g; : >h`,
    `printf b >f; printf '\\0' >g; rm h; : >i`,
  ],
  'exec bits and private modes': [
    `for f in a b c d; do echo $f >$f; done; chmod 600 a b; chmod 750 c; chmod 444 d`,
    `echo x >>a; chmod u+x b; chmod a-x c; echo new >e; chmod +x e`,
  ],
  'symbolic links': [
    `echo 1 >f; echo 2 >g; ln -s f a; ln -s f b; ln -s /nowhere c`,
    `ln -sfn g a; rm b g c; echo x >b; ln -s f g; ln -s ../out d`,
  ],
  'renames, by case too': [
    `seq 20 >a; chmod 600 a; mkdir d; seq 30 60 >d/Readme`,
    `mkdir n; mv a n/b; mv d/Readme d/README`,
  ],
  'swapped files': [`seq 20 >a; seq 30 60 >b`, `mv a t; mv b a; mv t b`],
  'a file that becomes a folder': [`echo 1 >a; ln -s a l`, `rm a l; mkdir -p a/b l; echo 2 >a/b/c; echo 3 >l/d`],
  'a folder that becomes a file': [
    `mkdir -p a/b l; chmod 700 a/b; echo 2 >a/b/c; echo 3 >l/d`,
    `rm -r a l; echo 1 >a; ln -s a l`,
  ],
  'awkward names': [
    `for f in '-rf' 'a b' ':(x)*' 'q"\\z' 'é😀' "$(printf 'l\\nf')" "$(printf 'x\\377')"; do echo "$f" >"./$f"; done`,
    `for f in *; do echo more >>"./$f"; done; mkdir "$(printf 'd\\376')"; echo 1 >"$(printf 'd\\376/\\375')"; echo 1 >"$(printf '%0250d' 1)"`,
  ],
};

test.each(Object.entries(KINDS))(
  '%s: accept equals the edit by hand, and rollback the start',
  async (_, [start, edit]) => {
    const { ws, root, commit, git } = await workspace({ '.gitattributes': '* text=auto eol=crlf ident\n' });
    git('config', 'core.autocrlf', 'true');
    shell(start)(root);
    commit();
    const before = diskState(root);
    const byHand = `${temporaryFolder()}/copy`;
    execFileSync('cp', ['-a', root, byHand]);
    shell(edit)(byHand);

    const written = await accept(ws, await agentChange(ws, shell(edit)));
    expect(diskState(root)).toEqual(diskState(byHand));
    const undone = await rollBack(ws, written);
    expect(diskState(root)).toEqual(before);
    await rollBack(ws, undone);
    expect(diskState(root)).toEqual(diskState(byHand));
  },
);

test('rollback removes the folders that accept made, and no other', async () => {
  const { ws, root } = await workspace({ a: '1' });
  mkdirSync(`${root}/empty`);
  const written = await accept(ws, await agentChange(ws, { 'empty/x': '1', 'new/deep/y': '2', 'used/z': '3' }));
  writeFileSync(`${root}/used/mine`, 'mine');
  rmSync(`${root}/a`);
  await rollBack(ws, written);
  expect(Object.keys(diskState(root))).toEqual(['', '/empty', '/used', '/used/mine']);
});
