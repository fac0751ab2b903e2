import type { Activation } from '../../ecosystems/environment.ts';
import type { RepoPath } from '../../record/path.ts';

export interface Provision extends Pick<Activation, 'place' | 'layers' | 'notes' | 'warnings' | 'provided'> {
  /** The build folders that are mounted, and not copied. */
  mountedBuilds: RepoPath[];
}
