import type { Ecosystem } from '../ecosystem.ts';
import { hookReport } from '../reports/hook-report.ts';
import { detection } from './detect.ts';
import { environment } from './environment/index.ts';
import { hook } from './hook.ts';
import { locator } from './locate.ts';
import { narrow } from './narrow.ts';
import { bun } from './reports/bun.ts';
import { jest } from './reports/jest.ts';
import { nodeTest } from './reports/node-test.ts';

export const node: Ecosystem = {
  id: 'node',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  environment,
  detection,
  runners: /\b(node|npm|npx|pnpm|yarn|bun|tsx|jest|vitest|_?mocha|tap|tape|ava|jasmine|uvu)\b/,
  hook,
  formats: [nodeTest, hookReport('vitest'), jest, hookReport('mocha'), hookReport('jasmine'), bun],
  locator,
  narrow,
};
