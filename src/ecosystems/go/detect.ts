import { lineOf, optionsOf, shared } from '../commands/steps.ts';
import type { Detection } from '../detection.ts';

export const detection: Detection = {
  manifests: ['go.mod'],
  skipsInnerProjects: true,
  detect({ path, files, tests, witnesses }) {
    if (!files.includes('go.mod')) return [];
    // A module that only pins tools has no packages, and `go test` fails on that.
    if (path !== '.' && tests.length === 0 && files.some((file) => /(^|\/)tools\.go$/.test(file))) return [];
    const calls = witnesses.filter((step) => /^go test\b/.test(lineOf(step)));
    const options = shared(calls.map((step) => optionsOf(step, /^-short$/, /^--?tags$/)));
    const run = ['go test', ...options.filter((one) => !/integration|e2e/.test(one)), './...'].join(' ');
    return [{ id: 'go-test', run, basis: 'standard' }];
  },
};
