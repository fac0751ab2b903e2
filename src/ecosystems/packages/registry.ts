import type { Lockfile, Manifest } from './package.ts';

/** A reader is loaded on first use, so a change without manifests pays for no parser. */
export interface FileFormat<Content> {
  /** Matches the whole of a file's name, or of its folder's name and its own. */
  name: RegExp;
  load: () => Promise<{ read: (text: string) => Content }>;
}

export interface ImportSyntax {
  files: RegExp;
  /** Its first group that matches holds one imported path, or several between commas. */
  statement: RegExp;
  separator: string;
  /** The names under which code imports a package. */
  modules(name: string): string[];
  /** Manifests often lie in a folder of their own, away from the code. */
  anywhere?: boolean;
  /** Why a package that nothing seems to import may be in use. */
  caveat?: string;
}

/** How an ecosystem declares, pins and imports packages. */
export interface Registry {
  /** Stored with each dependency's evidence. */
  id: string;
  /** The hosts of its public registry. */
  hosts: string[];
  manifests: FileFormat<Manifest>[];
  lockfiles: FileFormat<Lockfile>[];
  imports: ImportSyntax;
  /**
   * False only when the range is understood and rules the version out. Unset where a lockfile only lists checksums,
   * and so may name versions and packages that are not in use.
   */
  allows?: (range: string, version: string) => Promise<boolean>;
}

export async function semverAllows(range: string, version: string): Promise<boolean> {
  const { default: semver } = await import('semver');
  const spaced = range.replaceAll(',', ' ');
  const exact = semver.valid(version) ?? semver.coerce(version);
  return !exact || !semver.validRange(spaced) || semver.satisfies(exact, spaced, { includePrerelease: true });
}
