/** The one redactor of a checkout, for a round and for all that leaves or enters outside one. */
import { once } from 'es-toolkit';
import { isHidden } from '../../policy/judge.ts';
import { createRedactor, type Redactor } from '../../policy/redact.ts';
import type { TreeId } from '../../record/change.ts';
import { pathFromBytes } from '../../record/path.ts';
import { includedValues } from '../../workspace/ignored/include.ts';
import { snapshot } from '../../workspace/snapshot.ts';
import { frozenTree } from '../../workspace/trees.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { readLocal } from '../local/store.ts';
import { policyFor } from './policy.ts';

/** Those of the texts that an agent can read in the tree anyway: in a file's name, or unmasked in a file. */
async function shownAmong(workspace: Workspace, id: TreeId, texts: string[]): Promise<string[]> {
  const tree = frozenTree(workspace, id);
  const [policy, files] = await Promise.all([policyFor(workspace, tree), tree.files()]);
  const call = { input: `${texts.join('\n')}\n`, accepts: (status: number) => status === 1 };
  const found = await workspace.store.git(['grep', '-I', '-z', '-F', '-f', '-', id], call);
  const open = new Set(texts.filter((text) => !files.some(({ path }) => path.includes(text))));
  const byFormat = createRedactor();
  for (let at = 0; at < found.length && open.size > 0;) {
    const name = found.indexOf(0, at);
    const end = found.indexOf(10, name);
    if (name < 0 || end < 0) break;
    const [path, line] = [
      pathFromBytes(found.subarray(at + id.length + 1, name)),
      found.toString('utf8', name + 1, end),
    ];
    const held = [...open].filter((text) => line.includes(text));
    const visible = held.length > 0 && !isHidden(policy, path) ? await byFormat.text(line) : '';
    for (const text of held) if (visible.includes(text)) open.delete(text);
    at = end + 1;
  }
  return texts.filter((text) => !open.has(text));
}

/**
 * It masks `keys`, and the values of all that checks get and agents do not. Only `base` can show that a value is no
 * secret: a change that copies one into a file does not. With none given, it is today's checkout.
 */
export async function redactorFor(
  workspace: Workspace,
  { keys = [], base }: { keys?: string[]; base?: TreeId | null | Promise<TreeId> } = {},
): Promise<Redactor> {
  const tree = once(async () => (await base) ?? (await snapshot(workspace)).tree);
  const redactor = createRedactor(keys, async (texts) => shownAmong(workspace, await tree(), texts));
  const { allowed } = await readLocal(workspace);
  const files = allowed.flatMap((remedy) => (remedy.kind === 'file' ? remedy.path : []));
  const variables = allowed.flatMap((remedy) => (remedy.kind === 'variable' && process.env[remedy.name]) || []);
  // Whoever needs text masked waits for this, and a sandbox can start meanwhile.
  void redactor.add([...variables, ...(await includedValues(workspace, files))]);
  return redactor;
}
