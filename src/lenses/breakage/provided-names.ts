import { parsedFile } from '../../evidence/parsed-files.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ModuleSyntax } from '../../ecosystems/syntax/modules.ts';

/** What the modules of one tree provide. */
export class ProvidedNames {
  readonly tree: FrozenTree;
  readonly files: ReadonlySet<RepoPath>;
  private readonly assets: string;

  private constructor(tree: FrozenTree, files: ReadonlySet<RepoPath>, assets: string) {
    [this.tree, this.files, this.assets] = [tree, files, assets];
  }

  static async of(tree: FrozenTree, assets: string): Promise<ProvidedNames> {
    return new ProvidedNames(tree, new Set((await tree.files()).map(({ path }) => path)), assets);
  }

  locate(modules: ModuleSyntax, specifier: string, from: RepoPath): RepoPath | undefined {
    return modules.locate(specifier, from, this.files)[0];
  }

  /** Undefined where the source does not tell. */
  async provides(path: RepoPath, name: string, visited = new Set<RepoPath>()): Promise<boolean | undefined> {
    if (visited.has(path)) return false;
    const file = await parsedFile(this.tree, path, this.assets);
    const modules = file?.grammar.modules;
    if (!modules || file.errors.length > 0) return undefined;
    const { names, passedOn, isOpen } = modules.exportsOf(file.root);
    if (names.has(name) || modules.isSubmodule?.(name, path, this.files)) return true;
    let isUnknown = isOpen;
    for (const specifier of passedOn) {
      const other = this.locate(modules, specifier, path);
      const found = other === undefined ? undefined : await this.provides(other, name, visited.add(path));
      if (found) return true;
      isUnknown ||= found === undefined;
    }
    return isUnknown ? undefined : false;
  }
}
