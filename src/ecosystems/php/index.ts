import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';
import { quote } from '../../record/text.ts';

export const php: Ecosystem = {
  id: 'php',
  sources: /\.php$/,
  tests: { names: /[a-z0-9](Tests?|TestCase|IT)\.php$/ },
  unreadManifests: /composer\.(json|lock)/,
  environment,
  runners: /\b(phpunit|pest|composer|php)\b/,
  snippet: { names: ['snippet.php'], command: (path) => `php ${quote(`./${path}`)}` },
  formats: [],
};
