import type { StaticLens } from '../lens.ts';
import { secretsLens } from './secrets.ts';
import { dependencies } from './dependencies/lens.ts';

/** The lenses that need only the change. A new one is one file and one line here. */
export const STATIC_LENSES: StaticLens[] = [secretsLens, dependencies];
