import type { StaticLens } from './lens.ts';
import { breakageLens } from './breakage/lens.ts';
import { dependenciesLens } from './dependencies/lens.ts';
import { permissionsLens } from './permissions/lens.ts';
import { secretsLens } from './secrets.ts';
import { testIntegrityLens } from './test-integrity/lens.ts';
import { trustBoundaryLens } from './trust-boundary/lens.ts';

/** The lenses that need only the change. A new one is one file and one line here. */
export const STATIC_LENSES: StaticLens[] = [
  testIntegrityLens,
  breakageLens,
  secretsLens,
  dependenciesLens,
  permissionsLens,
  trustBoundaryLens,
];
