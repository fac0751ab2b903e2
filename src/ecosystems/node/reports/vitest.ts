import type { Format } from '../../reports/format.ts';
import { readJestJson } from './jest.ts';

export const vitest: Format = {
  id: 'vitest',
  inNode: {
    entry: /\/node_modules\/vitest\/vitest\.mjs$/,
    // Vitest takes one output file for all reporters or one for each, never both.
    code: `
      claim();
      if (args.some((arg) => /^--outputFile(\\.json)?(=|$)/.test(arg)) || ['bench', 'list'].includes(args[0])) return;
      if (!args.some((arg) => arg.startsWith('--reporter'))) addFlags('--reporter=default');
      addFlags('--reporter=json', '--outputFile.json=' + report);`,
  },
  readReport: readJestJson,
};
