import type { Ecosystem } from '../ecosystem.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { locator } from './locate.ts';
import { narrow } from './narrow.ts';
import { cargo } from './report.ts';

export const rust: Ecosystem = {
  id: 'rust',
  sources: /\.rs$/,
  environment,
  detection,
  runners: /\bcargo\b/,
  formats: [cargo],
  locator,
  narrow,
};
