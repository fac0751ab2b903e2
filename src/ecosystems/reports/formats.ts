import { ECOSYSTEMS } from '../ecosystems.ts';
import type { Format } from './format.ts';
import { tap } from './tap.ts';

export const FORMATS: readonly Format[] = [tap, ...ECOSYSTEMS.flatMap(({ formats }) => formats)];
