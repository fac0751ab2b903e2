import type { Permission, Role } from '../record/agent.ts';
import type { Budget } from '../record/budget.ts';
import type { Check } from '../record/check.ts';
import type { PolicyFile, Section, Setup } from './file/schema.ts';

/** One policy file. Each layer rules on its own, and the strictest ruling wins. */
export interface Layer {
  name: string;
  file: PolicyFile;
  /** The defaults fill its gaps. A user's file is not complete: where it is silent, it has no opinion. */
  complete: boolean;
  /** The repository has no file, so this layer is the defaults. */
  absent?: true;
}

/** All that decisions are made from. It is plain JSON. */
export interface Rules {
  /** The repository's comes first, and is empty where there is no file. */
  layers: Layer[];
  sandbox: 'required' | 'preferred';
  unixSockets: boolean;
  /** Agents may run these unasked. */
  checks: Check[];
  budget: Budget;
  setup?: Setup;
  /** What the brief adds. */
  scope: string[];
  protect: string[];
}

export interface Ruling {
  permission: Permission;
  /** A phrase that names the rule and its file. */
  rule: string;
}

const STRICTNESS: Record<Permission, number> = { allow: 0, ask: 1, deny: 2 };

/** The first of the strictest. */
export function strictest<R extends Ruling>(rulings: readonly (R | undefined)[]): R | undefined {
  return rulings.reduce(
    (worst, one) => (one && (!worst || STRICTNESS[one.permission] > STRICTNESS[worst.permission]) ? one : worst),
    undefined,
  );
}

/** A group of rules, and how to cite one of its keys. */
export interface Group<Key extends keyof Section> {
  rules: NonNullable<Section[Key]>;
  cite(key: string, entry?: string): string;
}

/** What a layer says on a subject for all roles, and then for this one. */
export function groupsOf<Key extends keyof Section>(layer: Layer, role: Role, subject: Key): Group<Key>[] {
  const sections: [string, Section | undefined][] = [
    ['', layer.file],
    [`roles.${role}.`, layer.file.roles?.[role]],
  ];
  return sections.flatMap(([prefix, section]) => {
    const rules = section?.[subject];
    const cite = (key: string, entry?: string) =>
      `${prefix}${subject}.${key}${entry === undefined ? '' : ` ${JSON.stringify(entry)}`} in ${layer.name}`;
    return rules ? [{ rules, cite }] : [];
  });
}

type Listing = Group<'commands'> | Group<'network'>;

/** The ruling of the first entry of the groups' `permission` lists that matches. */
export function listed(
  groups: Listing[],
  permission: Permission,
  matches: (entry: string) => boolean,
): Ruling | undefined {
  for (const group of groups) {
    const entry = group.rules[permission]?.find(matches);
    if (entry !== undefined) return { permission, rule: group.cite(permission, entry) };
  }
  return undefined;
}

/** The stricter of the groups' `default` keys. */
export function statedDefault(groups: Listing[]): Ruling | undefined {
  return strictest(
    groups.map(
      (group) =>
        group.rules.default && { permission: group.rules.default, rule: group.cite('default', group.rules.default) },
    ),
  );
}

/** The names of the files in force. */
export function filesOf({ layers }: Rules): string[] {
  return layers.filter(({ absent }) => !absent).map(({ name }) => name);
}

/** The checks of the default branch that this tree's policy drops or runs otherwise. They may not fit an older tree. */
export function alteredChecks({ layers, checks }: Rules): { name: string; ids: string[] } | undefined {
  const committed = layers.slice(1).find(({ complete }) => complete);
  const altered = committed?.file.checks?.filter(
    (theirs) => !checks.some((ours) => JSON.stringify(ours) === JSON.stringify(theirs)),
  );
  return committed && altered?.length ? { name: committed.name, ids: altered.map(({ id }) => id) } : undefined;
}
