import type { GitBash } from '../process-tree.ts';

/** The programs that sandbox-runtime would otherwise look for on PATH. Linux alone needs the last three. */
export interface Programs {
  bash: string;
  javaAgent: string;
  bwrap?: string;
  socat?: string;
  seccomp?: string;
}

/** Every entry is a real, absolute path. */
export interface FileRules {
  hidden: string[];
  readable: string[];
  writable: string[];
  readOnly: string[];
}

/** What one command may touch. */
export interface Rules {
  /** Unset on Linux, where the sandbox starts inside mounts that hold nothing else. */
  files?: FileRules;
  /** Turns off the filter that refuses every Unix socket. */
  unixSockets?: boolean;
  /** Some host is opened to it. */
  hasNetwork?: boolean;
}

/** What the host ends, and then runs, if its parent dies. */
export interface Ward {
  pid: number;
  gitBash?: GitBash;
  afterwards?: { bash: string; command: string; cwd: string; env: Record<string, string> };
}

export type ToHost =
  | { type: 'start'; programs: Programs }
  | { type: 'wrap'; programs: Programs; rules: Rules }
  | { type: 'guard'; ward: Ward }
  | { type: 'finish' }
  | { type: 'verdict'; id: number; allow: boolean };

export type FromHost =
  /** The reply to `wrap`: a shell command that runs, in the sandbox, the script on its stdin. */
  | { type: 'wrapped'; command: string }
  | { type: 'failed'; message: string }
  | { type: 'connection'; id: number; host: string; port: number };
