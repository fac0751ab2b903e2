import type { Ecosystem } from '../ecosystem.ts';
import { hookReport } from '../reports/hook-report.ts';
import { code } from './code.ts';
import { detection } from './detect.ts';
import { javascript as dialect } from './dialect.ts';
import { environment } from './environment/index.ts';
import { hook } from './hook.ts';
import { imports } from './imports.ts';
import { locator } from './locate.ts';
import { narrow } from './narrow.ts';
import { registry } from './packages/index.ts';
import { bun } from './reports/bun.ts';
import { jest } from './reports/jest.ts';
import { nodeTest } from './reports/node-test.ts';
import { tests } from './tests.ts';
import { modules } from './modules.ts';
import { syntaxError } from './syntax-error.ts';
import { snippet } from './snippet.ts';

const syntax = { dialect, imports, code, modules, syntaxError };

export const node: Ecosystem = {
  id: 'node',
  sources: /\.([cm]?[jt]sx?|vue|svelte)$/,
  tests,
  grammars: [
    {
      language: 'typescript',
      endings: /\.[cm]?ts$/i,
      interpreter: /[/\s](?:ts-node|tsx|deno|bun)(?:\s|$)/,
      ...syntax,
    },
    { language: 'tsx', endings: /\.tsx$/i, ...syntax },
    // JavaScript with Flow annotations mostly reads as TypeScript.
    {
      language: 'javascript',
      endings: /\.(?:[cm]?js|jsx|es6)$/i,
      interpreter: /[/\s](?:node|nodejs|zx)(?:\s|$)/,
      fallback: 'tsx',
      ...syntax,
    },
  ],
  registry,
  snippet,
  unreadManifests: /bun\.lockb?|deno\.lock|pnpm-workspace\.yaml/,
  analyzers: /^(tsc|tsgo|vue-tsc|svelte-check|flow|prettier|biome|standard|xo|knip)\b/,
  failures: {
    loadError:
      /Cannot find (module|package)|ERR_MODULE_NOT_FOUND|does not provide an export named|Export named '.*' not found|Failed to (resolve import|load url)|error TS\d+|Missing script/,
    missingPackage: /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)/,
    // Yarn 3.3 sends no login to a proxy, and is turned away before its host is recorded.
    unseenDownload: [/\byarn (add|install|up|dlx)\b/, 'registry.yarnpkg.com'],
  },
  tooling: {
    hooks: /binding\.gyp|\.?pnpmfile\.[cm]?js|\.yarn\/(plugins|releases)\/.*/,
    settings: /\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|bunfig\.toml/,
    programSetting: /^\s*(?:script-shell|node-options|yarnPath)\s*[=:].*/,
  },
  environment,
  detection,
  runners: /\b(node|npm|npx|pnpm|yarn|bun|tsx|jest|vitest|_?mocha|tap|tape|ava|jasmine|uvu)\b/,
  hook,
  formats: [nodeTest, hookReport('vitest'), jest, hookReport('mocha'), hookReport('jasmine'), bun],
  locator,
  narrow,
};
