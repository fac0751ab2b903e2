import { posix } from 'node:path';
import { folderOf, packageScripts, programsOf } from '../../ecosystems/command.ts';
import type { Check } from '../../record/check.ts';
import type { Cause } from '../../record/remedy.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { causesInShell, type Withheld } from './references.ts';

/** What the check's own command, its Makefile and the shell scripts that it starts read, and a run did not have. */
export async function causesInScripts(check: Check, tree: FrozenTree, withheld: Withheld): Promise<Cause[]> {
  const folder = folderOf(check);
  const scripts = await packageScripts(tree, folder);
  const words = programsOf(check.run, scripts).flat();
  const makefiles = words.includes('make') ? ['GNUmakefile', 'Makefile', 'makefile'] : [];
  const files = [...makefiles, ...words.filter((word) => /^(?!.*\.\.)[\w.][\w./-]*\.(ba)?sh$/.test(word))];
  const texts = await Promise.all(files.map((file) => tree.readText(posix.join(folder, file))));
  return causesInShell([check.run, scripts.test, ...texts].join('\n'), withheld);
}
