import * as z from 'zod';
import { wordsIn } from '../commands/steps.ts';
import type { TestConventions, TestPart } from '../test-conventions.ts';

const Json = z.record(z.string(), z.unknown());
const RUNNER_KEYS = ['jest', 'mocha', 'tap', 'ava', 'c8', 'nyc'];

function manifestOf(text: string): Record<string, unknown> | undefined {
  try {
    return Json.parse(JSON.parse(text.trimStart()));
  } catch {
    return undefined;
  }
}

/** The scripts that are named for tests, and those that they call. A build script is part of the source. */
function testScripts(manifest: Record<string, unknown> = {}): [string, unknown][] {
  const scripts = Object.entries(Json.safeParse(manifest.scripts).data ?? {});
  const chosen = new Map(scripts.filter(([name]) => /test|spec|unit|e2e|check|^ci$/.test(name)));
  for (const script of chosen.values()) {
    const words = wordsIn(String(script));
    for (const [name, body] of scripts) if (words.includes(name) && !/build|compile/.test(name)) chosen.set(name, body);
  }
  return [...chosen].toSorted(([a], [b]) => a.localeCompare(b));
}

const PACKAGE_JSON: TestPart = {
  holds: 'config',
  of(text) {
    const manifest = manifestOf(text);
    return JSON.stringify([testScripts(manifest), RUNNER_KEYS.map((key) => manifest?.[key])]);
  },
  replace(text, donorText) {
    const [manifest, donor] = [manifestOf(text), manifestOf(donorText)];
    if (!manifest || !donor) return text;
    const scripts = { ...Json.safeParse(manifest.scripts).data };
    for (const [name] of testScripts(manifest))
      if (!Object.hasOwn(Json.safeParse(donor.scripts).data ?? {}, name)) delete scripts[name];
    const runners = Object.fromEntries(RUNNER_KEYS.map((key) => [key, donor[key]]));
    const grafted = { ...manifest, ...runners, scripts: { ...scripts, ...Object.fromEntries(testScripts(donor)) } };
    return `${JSON.stringify(grafted, null, /^[ \t]+/m.exec(text)?.[0])}\n`;
  },
};

export const tests: TestConventions = {
  names:
    /((^|[._-])tests?|[._-](spec|e2e|cy|test-d)|^test[-_](utils?|helpers?|set-?up|fixtures?|data|support)|^setupTests|^(jest|vitest)\.setup)\.[cm]?[jt]sx?$/,
  // Node's runner takes `test-a.js` for a test. Among a program's sources it is more often about tests than one itself.
  paths: /^(?!(?:.*\/)?(?:src|lib)\/)(?:.*\/)?test[-_][^/]*\.[cm]?[jt]sx?$/,
  runnable: /(?<!\.d)\.[cm]?[jt]sx?$/,
  declaration: /(?<![\w.])(?:(?:t|tap)\.)?(?:test|it|specify)(?:\.\w+)?\(\s*(['"`])((?:\\.|(?!\1)[^\\\n]){1,300})\1/gm,
  config: /^((jest|vitest|ava|playwright|karma)\.(config|conf|workspace)\..+|\.mocharc(\..+)?|\.taprc|jasmine\.json)$/,
  settings:
    /package\.json|(jest|vite|vitest|playwright|cypress|ava|karma|nyc|eslint)\.conf(ig)?\.\w+|\.(mocharc|nycrc|c8rc|taprc|eslintrc|oxlintrc|borp)(\.\w+)?|\.eslintignore|[jt]sconfig[\w.-]*\.json/,
  parts: [[/^package\.json$/, PACKAGE_JSON]],
  call: /jest|vitest|_?mocha|ava|tap|tape|borp|jasmine|karma|uvu|(?:playwright|bun|deno|npm|pnpm|yarn|react-scripts|ng)(?: run)? test(?::[\w:-]+)?|(?:node|tsx)\b(?= (?:\S+ ){0,8}?--test(?:\s|$)| \S*test\S*\.[cm]?[jt]s\b)/,
  filters: [
    [/jest|vitest/, /^(-t|-o|-u|--update(Snapshot)?)$/],
    [/mocha|playwright|tap/, /^-[gf]$/],
  ],
  takesNames: /^(jest|vitest)/,
};
