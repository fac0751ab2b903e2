import type { Ecosystem } from '../ecosystem.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { locator, SOURCES } from './locate.ts';
import { narrow } from './narrow.ts';
import { automake } from './reports/automake.ts';
import { ctest } from './reports/ctest.ts';

export const native: Ecosystem = {
  id: 'native',
  sources: SOURCES,
  environment,
  detection,
  runners: /\b(ctest|cmake)\b/,
  formats: [ctest, automake],
  locator,
  narrow,
};
