import { posix } from 'node:path';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

const ASSIGNMENT = /^(?:export +|override +)?([\w.-]+) *([:?+!]{0,2})= *(.*)$/;
const RULE = /^([^\s:=#][^:=#]*)::?(?!=)([^;#]*)(?:;(.*))?/;
const MOST_CHARACTERS = 20_000;

/** What a Makefile plainly says. Conditionals, includes, functions and pattern rules are not evaluated. */
export class Makefile {
  private readonly rules = new Map<string, { prerequisites: string[]; recipe: string[] }>();
  private readonly variables = new Map([
    ['MAKE', 'make'],
    ['CC', 'cc'],
    ['CXX', 'c++'],
    ['RM', 'rm -f'],
  ]);

  static async in(tree: FrozenTree, folder: RepoPath): Promise<Makefile> {
    const texts = await Promise.all(MAKEFILES.map((name) => tree.readText(posix.join(folder, name))));
    return new Makefile(texts.find((text) => text !== undefined) ?? '');
  }

  constructor(text: string) {
    let recipes: string[][] = [];
    for (const line of text.replace(/\\\r?\n\s*/g, ' ').split(/\r?\n/)) {
      const [assigned, rule] = [ASSIGNMENT.exec(line.replace(/\s+#.*/, '')), RULE.exec(line)];
      if (line.startsWith('\t')) for (const recipe of recipes) recipe.push(line.replace(/^[\s@+-]+/, ''));
      else if (assigned) this.assign(assigned);
      else if (rule && !rule[2]!.includes('=')) {
        recipes = this.wordsOf(rule[1]!).map((target) => {
          const known = this.rules.get(target) ?? { prerequisites: [], recipe: [] };
          known.prerequisites.push(...this.wordsOf(rule[2]!.replace('|', '')));
          if (rule[3]) known.recipe.push(rule[3]);
          this.rules.set(target, known);
          return known.recipe;
        });
      }
    }
  }

  has(target: string): boolean {
    return this.rules.has(target);
  }

  /** The targets that making these makes, each after its prerequisites, with the commands of each. */
  plan(targets: string[], seen = new Set<string>()): { target: string; commands: string[] }[] {
    return targets.flatMap((target) => {
      const rule = this.rules.get(target);
      if (!rule || seen.has(target)) return [];
      seen.add(target);
      const commands = rule.recipe.map((line) => this.expand(line).replaceAll('$$', '$'));
      const called = commands.flatMap((command) => /^make ([\w -]+)$/.exec(command)?.[1]!.split(' ') ?? []);
      return [...this.plan([...rule.prerequisites, ...called], seen), { target, commands }];
    });
  }

  private assign([, name = '', operator, value = '']: RegExpExecArray): void {
    const known = this.variables.get(name);
    if (operator === '?' && known !== undefined) return;
    this.variables.set(name, operator === '+' ? `${known ?? ''} ${value}` : value);
  }

  private wordsOf(text: string): string[] {
    return this.expand(text).split(/\s+/).filter(Boolean);
  }

  private expand(text: string): string {
    for (let depth = 0; depth < 8 && text.length < MOST_CHARACTERS; depth++) {
      text = text.replace(/(?<!\$)\$[({]([\w.-]+)[)}]/g, (_, name: string) => this.variables.get(name) ?? '');
    }
    return text;
  }
}
