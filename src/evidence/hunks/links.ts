import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import type { Side } from '../../record/change.ts';
import { textOn } from '../changed-lines.ts';
import type { ParsableChange } from '../parsed-files.ts';
import type { ChangedHunk } from './changed-code.ts';
import { addTo } from '../../base/group-by.ts';

const IMPORT = /^(import_(statement|from_statement|declaration)|use_declaration)$/;
const DECLARES =
  /declar|definition|_item$|_spec$|parameter|_pattern$|^assignment$|^enum_(variant|constant|assignment)$/;

/** The names that the lines of one side of a hunk use, and those of them that they bring into the file. */
interface Names {
  used: Set<string>;
  declared: Set<string>;
  /** The declared names that another file could use. */
  shared: Set<string>;
}

/** Which hunks load only together, by the names that one declares and another uses. */
export class Links {
  /** The hunks that must be undone when this one is. */
  private readonly followers: Map<ChangedHunk, Set<ChangedHunk>>;
  /** The same, the other way round. */
  private readonly leaders: Links['followers'];

  private constructor(hunks: ChangedHunk[]) {
    this.followers = new Map(hunks.map((hunk) => [hunk, new Set()]));
    this.leaders = new Map(hunks.map((hunk) => [hunk, new Set()]));
  }

  static async among(hunks: ChangedHunk[], { trees }: ParsableChange): Promise<Links> {
    const words = new Map<string, Set<string>>();
    const names = new Map<ChangedHunk, Record<Side, Names>>();
    for (const hunk of hunks) {
      const on = async (side: Side) => {
        const key = `${side} ${hunk.diff.path}`;
        if (!words.has(key)) words.set(key, new Set((await textOn(side, hunk.diff, trees)).match(/[\w$]+/g)));
        return words.get(key)!;
      };
      names.set(hunk, {
        base: namesIn(hunk, 'base', await on('result')),
        result: namesIn(hunk, 'result', await on('base')),
      });
    }
    const links = new Links(hunks);
    for (const side of ['result', 'base'] as const) {
      const users = new Map<string, ChangedHunk[]>();
      for (const hunk of hunks) for (const name of names.get(hunk)![side].used) addTo(users, name, hunk);
      for (const owner of hunks) {
        const { declared, shared } = names.get(owner)![side];
        for (const name of declared) {
          const dependsOnIt = (user: ChangedHunk) =>
            user.diff === owner.diff ? !names.get(user)![side].declared.has(name) : shared.has(name);
          for (const user of users.get(name)!.filter(dependsOnIt)) {
            const [first, second] = side === 'result' ? [owner, user] : [user, owner];
            links.followers.get(first)!.add(second);
            links.leaders.get(second)!.add(first);
          }
        }
      }
    }
    return links;
  }

  /** The hunk, with those that use what it adds and those that took away what it used. */
  undoneWith(hunk: ChangedHunk): ChangedHunk[] {
    return reachable(hunk, (one) => this.followers.get(one)!);
  }

  /** All that are linked to it either way. Some compilers also refuse an import that nothing uses. */
  linkedTo(hunk: ChangedHunk): ChangedHunk[] {
    return reachable(hunk, (one) => [...this.followers.get(one)!, ...this.leaders.get(one)!]);
  }
}

function reachable(start: ChangedHunk, next: (hunk: ChangedHunk) => Iterable<ChangedHunk>): ChangedHunk[] {
  const found = new Set([start]);
  for (const hunk of found) for (const other of next(hunk)) found.add(other);
  return [...found];
}

function namesIn({ tokens }: ChangedHunk, side: Side, onOtherSide: Set<string>): Names {
  const names: Names = { used: new Set(), declared: new Set(), shared: new Set() };
  for (const { node, isLeaf } of tokens[side]) {
    // Go names an import by the end of its path.
    const name =
      node.parent?.type === 'import_spec'
        ? /\w+(?="?$)/.exec(node.text)?.[0]
        : isLeaf && /identifier/.test(node.type) && node.text;
    if (!name) continue;
    names.used.add(name);
    const isImport = isImported(node);
    if (onOtherSide.has(name) || !(isImport || isDeclared(node))) continue;
    names.declared.add(name);
    if (!isImport && node.role === 'name' && !/parameter/.test(node.parent!.type)) names.shared.add(name);
    if (node.role === 'left' || node.role === 'property') names.shared.add(name);
  }
  return names;
}

function isImported(node: SyntaxNode): boolean {
  for (let at = node.parent; at; at = at.parent) {
    if (IMPORT.test(at.type) || (at.type === 'variable_declarator' && at.field('value')?.text.startsWith('require(')))
      return true;
  }
  return false;
}

function isDeclared({ role, parent }: SyntaxNode): boolean {
  if (parent?.role === 'left' && /assignment|declaration/.test(parent.parent!.type)) return role !== 'object';
  return DECLARES.test(parent?.type ?? '') && !/^(value|right|type|body)$/.test(role ?? '');
}
