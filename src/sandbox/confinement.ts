import type { Programs } from './host/protocol.ts';
import type { UserFiles } from './user-files.ts';

/** What every sandboxed command of a task has in common. */
export interface Confinement {
  programs: Programs;
  files: UserFiles;
  canOverlay: boolean;
}
