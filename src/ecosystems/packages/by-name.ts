import { groupBy } from '../../base/group-by.ts';
import type { Locked, Lockfile } from './package.ts';

/** A package that another needs. The version is given only where the name is ambiguous. */
export interface Need {
  name: string;
  version?: string;
}

/** Links the packages of a lockfile that refers to them by name. */
export function linkByName(
  entries: { locked: Locked; needs: Need[] }[],
): Pick<Lockfile, 'packages' | 'resolve' | 'recordsNeeds'> {
  const packages = entries.map(({ locked }) => locked);
  const named = groupBy(packages, ({ name }) => name);
  for (const { locked, needs } of entries) {
    locked.needs = needs.flatMap(({ name, version }) =>
      (named.get(name) ?? []).filter((candidate) => !version || candidate.version === version),
    );
  }
  const members = new Map(
    entries
      .filter(({ locked }) => locked.own)
      .map(({ locked }) => [locked.name, new Map(locked.needs.map((need) => [need.name, need]))]),
  );
  return {
    packages,
    recordsNeeds: true,
    resolve(member, { name, aliasOf = name }) {
      const needs = members.get(member.name ?? '');
      // A workspace's root can declare what only its members use.
      const anywhere = !needs || (member.folder === '' && members.size > 1);
      const locked = needs?.get(aliasOf) ?? (anywhere ? named.get(aliasOf)?.at(-1) : undefined);
      return locked && { locked };
    },
  };
}
