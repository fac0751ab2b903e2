import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const php: Ecosystem = {
  id: 'php',
  sources: /\.php$/,
  environment,
  runners: /\b(phpunit|pest|composer|php)\b/,
  formats: [],
};
