import type { Environment } from './environment.ts';

/** All that is particular to one language and its tools. */
export interface Ecosystem {
  id: string;
  environment: Environment;
}
