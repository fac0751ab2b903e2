/** All that differs by operating system. Nothing else reads `process.platform`, so a test can stand in any of these. */
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export interface Platform {
  name: string;
  sandbox: 'bubblewrap' | 'Seatbelt' | null;
  /** Files have modes and owners. */
  hasModes: boolean;
  /** A signal reaches a whole group, and a child inherits any open file. */
  hasProcessGroups: boolean;
  hasProc: boolean;
  /** Backslashes part a path, and some names mean devices or streams. */
  hasWindowsNames: boolean;
  /** What is open cannot be renamed or removed, and a folder cannot be opened. */
  locksOpenFiles: boolean;
  /** A link to a folder is a junction, which holds an absolute path. */
  hasJunctions: boolean;
  longestPath: number;
  programSuffix: string;
  /** Copies a folder by sharing its blocks, where Node cannot. It takes the source and a target that does not exist. */
  cloneCommand?: [string, ...string[]];
  /** Where programs keep their caches. */
  userCaches(): string;
  userSettings(): string;
  userData(): string;
}

const UNIX = {
  sandbox: null,
  hasModes: true,
  hasProcessGroups: true,
  hasProc: false,
  hasWindowsNames: false,
  locksOpenFiles: false,
  hasJunctions: false,
  longestPath: 1023,
  programSuffix: '',
  userCaches: () => process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  userSettings: () => process.env.XDG_CONFIG_HOME || join(homedir(), '.config'),
  userData: () => resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share')),
};

const localAppData = () => process.env.LOCALAPPDATA || join(homedir(), 'AppData', 'Local');

const PLATFORMS: Partial<Record<NodeJS.Platform, Platform>> = {
  linux: { ...UNIX, name: 'Linux', sandbox: 'bubblewrap', hasProc: true, longestPath: 4095 },
  darwin: {
    ...UNIX,
    name: 'macOS',
    sandbox: 'Seatbelt',
    cloneCommand: ['/bin/cp', '-cRp'],
    userCaches: () => join(homedir(), 'Library', 'Caches'),
    userSettings: () => join(homedir(), 'Library', 'Application Support'),
    userData: () => join(homedir(), 'Library', 'Application Support'),
  },
  win32: {
    name: 'Windows',
    sandbox: null,
    hasModes: false,
    hasProcessGroups: false,
    hasProc: false,
    hasWindowsNames: true,
    locksOpenFiles: true,
    hasJunctions: true,
    longestPath: 259,
    programSuffix: '.exe',
    userCaches: localAppData,
    userSettings: () => process.env.APPDATA ?? '',
    userData: localAppData,
  },
};

export const platform = (): Platform => PLATFORMS[process.platform] ?? { ...UNIX, name: process.platform };

/** For what a tool lays out otherwise there. */
export const isWindows = () => platform().name === 'Windows';
