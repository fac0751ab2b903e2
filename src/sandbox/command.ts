import type { Readable, Writable } from 'node:stream';
import type { Redacted } from '../record/text.ts';
import type { Place } from './place.ts';

export interface CommandRequest {
  /** Run by bash, with nothing on stdin unless `talk` is given. */
  command: string;
  place: Place;
  /** Relative to `place.dir`. */
  cwd?: string;
  timeoutMs: number;
  signal: AbortSignal;
  env?: Record<string, string>;
  /** Values to mask, in its output and from then on. */
  secrets?: string[];
  /** Names such as `example.com` or `*.example.com`, each with an optional `:port`. */
  hosts?: string[];
  /** Ports of this machine's loopback that the command may reach. */
  ports?: number[];
  /** On Linux, false refuses it even Unix sockets of its own. */
  unixSockets?: boolean;
  /** The person has approved running it outside the sandbox. */
  outside?: boolean;
  /** For a host that is not in `hosts`, once per command. Without it, the host is refused. */
  askHost?: (host: string) => Promise<boolean>;
  /** Hears of a host before the command's first connection to it, which waits. If it rejects, the host is refused. */
  onHost?: (host: string) => Promise<void>;
  /** Gets the command's stdin and stdout, raw. Only its stderr then goes to `onOutput`. */
  talk?: (pipes: { stdin: Writable; stdout: Readable }) => void;
  /** For a command that runs outside: what to run in its folder if Countersign dies before it ends. */
  ifAbandoned?: string;
  /** Stdout and stderr, in order. The command waits while this does. */
  onOutput: (text: Redacted) => Promise<void>;
}

export interface CommandResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  timedOut: boolean;
  stopped: boolean;
  durationMs: number;
  sandboxed: boolean;
  /** The hosts that it was let through to. Both lists are empty outside the sandbox, where nothing watches. */
  hostsReached: string[];
  hostsRefused: string[];
}
