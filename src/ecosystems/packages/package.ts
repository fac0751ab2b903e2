/** `override` redirects a package wherever it occurs. `indirect` is listed only because something else needs it. */
export type Role = 'runtime' | 'development' | 'peer' | 'build' | 'override' | 'indirect';

/** One dependency, as a manifest declares it. */
export interface Declared {
  name: string;
  /** The version, range or address, as written. */
  spec: string;
  role: Role;
  line: number;
  /** Where it comes from, if that is not the ecosystem's registry. */
  source?: string;
  /** The package that is really installed, if `name` is an alias. */
  aliasOf?: string;
}

export interface Manifest {
  /** The name of the package that it describes. */
  name?: string;
  declared: Declared[];
}

/** Only hashes `of` the same thing can be compared: the same file, or the same algorithm. */
export interface Hash {
  of: string;
  value: string;
}

/** One version of one package, as a lockfile pins it. */
export interface Locked {
  name: string;
  version: string;
  hashes: Hash[];
  needs: Locked[];
  /** A git or URL source. */
  source?: string;
  /** The host of its registry, where the lockfile names one. */
  registry?: string;
  installScript?: boolean;
  licence?: string;
  /** It is part of this repository. */
  own?: boolean;
}

/** A manifest, as a lockfile knows it. `folder` is relative to the lockfile, and empty beside it. */
interface Member {
  folder: string;
  name: string | undefined;
}

export interface Lockfile {
  packages: Locked[];
  /** What it installs for a declaration, and the range that it remembers, if it does. */
  resolve(member: Member, declared: Declared): { locked: Locked; spec?: string } | undefined;
  /** Whether it records which package needs which. */
  recordsNeeds: boolean;
  recordsInstallScripts: boolean;
}

/** Whether a source is a folder or file on this machine. */
export function isLocal(source: string): boolean {
  return /^(file:|link:|portal:|\.{1,2}([/\\]|$)|\/)/.test(source);
}

export function hostOf(address: string): string | undefined {
  return /^[\w+]+:\/\/(?:[^/@]*@)?([^/]+)/.exec(address)?.[1]?.toLowerCase();
}
