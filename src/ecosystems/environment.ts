import type { RepoPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import type { Place } from '../sandbox/place.ts';

/** A tree that is about to be tested, beside the checkout whose ignored files it may get. */
export interface Project {
  /** The checkout. */
  root: string;
  tree: FrozenTree;
  /** The tree's manifests, of every ecosystem. */
  manifests: RepoPath[];
  has: (path: RepoPath) => Promise<boolean>;
  isTest: (path: RepoPath) => boolean;
  /** The paths that the change touches, and those in which the tree and the checkout differ. */
  differing: () => Promise<RepoPath[]>;
}

/** A command that makes build output from the tree. */
export interface Build {
  folder: RepoPath;
  command: string;
  /** A build runs after those with a lower number. */
  order: number;
  isInput: (path: RepoPath) => boolean;
}

/** What an ignored file or folder of the checkout is to the tests. */
export type Role =
  /** Installed packages or tools. They are not searched for secrets, since packages ship keys for their own tests. */
  | { kind: 'packages' }
  /** Made by a tool, and as good for any tree: a lockfile, a version module. */
  | { kind: 'metadata' }
  /** Generated code, which is good until its input changes. */
  | { kind: 'generated' }
  /** Build output. If it is stale, `build` makes it anew, unless nothing uses it. */
  | { kind: 'output'; stale: boolean; build?: Build }
  /** A report, an archive or a cache that costs little to make again. */
  | { kind: 'unneeded' };

/** The folder of a builder that judges for itself what is stale. It holds the checkout's path. */
export interface BuildFolder {
  /** The builder overlooks removed files, so the folder is good only for the very files that it was built from. */
  exact?: boolean;
  /** Its files that hold the owner's options, for when the rest cannot be used. */
  settings?: string[];
}

/** Installed packages in a scratch. What is written to `writable` shows over `source`, and never reaches it. */
export interface Layer {
  path: RepoPath;
  source: string;
  /** The root of the tree that they were installed into, which their links and scripts may name. */
  origin: string;
  writable: string;
}

/** A scratch whose files are in place, and whose packages must now lead to them. */
export interface Activation extends Project {
  place: Place;
  layers: Layer[];
  /** Whether commands can write to the owner's caches, copy-on-write. */
  canOverlay: boolean;
  /** What was done so that the tests run the tree's code, a sentence each. */
  notes: string[];
  /** Why they may not. */
  warnings: string[];
  /** Projects outside the checkout that the tests must be able to read. */
  neighbours: string[];
  /** The untracked files that were put in the scratch. */
  provided: RepoPath[];
}

/** How to install what a changed manifest asks for. */
export interface Installer {
  /** The part of a manifest that decides what is installed. */
  declared(path: RepoPath, text: string): string;
  /** Whether a project inside another installs for itself, given that it has a folder of packages. */
  standsAlone(has: (name: string) => boolean): boolean;
  /** Whether a project installs for those inside it. */
  hasMembers(tree: FrozenTree, folder: RepoPath, has: (name: string) => boolean): Promise<boolean> | boolean;
  /** Declared packages that the checkout lacks. */
  missing?(root: string, tree: FrozenTree, folder: RepoPath): Promise<string[]>;
  /** `manifests` are relative to the folder. */
  command(tree: FrozenTree, folder: RepoPath, manifests: string[]): Promise<string | undefined> | string | undefined;
  /** Variables that give the command stores of its own in `temp`, since it cannot write to the user's. */
  stores(temp: string, command: string): Record<string, string>;
  /** The usual hosts, and where the user may name a mirror: variables, then files in the home folder. */
  registries: { usual: string[]; variables: RegExp; files: string[] };
}

/** What an ecosystem's tests need beside the files of a tree. */
export interface Environment {
  /** The files that declare a project. */
  manifest: RegExp;
  /** Folders beside a manifest that may hold its packages. */
  packageFolders?: string[];
  /** Changes when packages are installed in a folder or removed, without reading them. */
  stamp?(source: string): unknown;
  /** `disk` is the folder in which the path is: the checkout, or a scratch that has been built in. */
  buildFolder?(path: RepoPath, disk: string, manifests: RepoPath[]): BuildFolder | undefined;
  recognise?(path: RepoPath, project: Project): Promise<Role | undefined> | Role | undefined;
  /** The command that makes a generated file which no ecosystem knows as its own output. */
  generator?(path: RepoPath, project: Project): Promise<Build | undefined>;
  /** The folders, as a manifest spells them, from which it takes dependencies. */
  localDependencies?(text: string): string[];
  /** Installed packages outside the checkout that the tests use. */
  outside?(root: string, manifests: RepoPath[]): string | undefined;
  activate?(scratch: Activation): Promise<void> | void;
  installer?: Installer;
}
