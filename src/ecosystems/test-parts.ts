import { posix } from 'node:path';
import * as z from 'zod';
import type { RepoPath } from '../record/path.ts';

/** The part of a source file or manifest that holds tests, or says how they are run. */
interface TestPart {
  holds: 'tests' | 'config';
  of(text: string): string;
  /** `text` with its part swapped for that of `donor`. */
  replace(text: string, donor: string): string;
}

export function testPartOf(path: RepoPath): TestPart | undefined {
  const name = posix.basename(path);
  if (name === 'package.json') return PACKAGE_JSON;
  if (/^(pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name)) return PYTEST_SECTIONS;
  if (name === 'pom.xml') return SUREFIRE_PLUGIN;
  return name.endsWith('.rs') ? RUST_MODULES : undefined;
}

/** Matches are taken out, and the donor's go where `place` puts them. */
function matching(
  holds: TestPart['holds'],
  pattern: RegExp,
  place = (rest: string, part: string) => `${rest}\n${part}\n`,
): TestPart {
  const of = (text: string) =>
    text
      .match(pattern)
      ?.map((part) => part.trimEnd())
      .join('\n') ?? '';
  return { holds, of, replace: (text, donor) => place(text.replace(pattern, ''), of(donor)) };
}

/** As rustfmt lays them out: the module's closing brace is the first at the start of a line. */
const RUST_MODULES = matching(
  'tests',
  /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+(?:;|\s*\{(?:.*\}\s*$|[^]*?^\}))/gm,
);

const PYTEST_SECTIONS = matching('config', /^\[(?:tool[.:])?pytest\b.*\]\s*$(?:\r?\n(?!\[).*)*/gm);

const SUREFIRE_PLUGIN = matching(
  'config',
  /<plugin>\s*(?:<groupId>[^<]*<\/groupId>\s*)?<artifactId>maven-surefire-plugin<[^]*?<\/plugin>/g,
  (rest, part) => rest.replace('<plugins>', () => `<plugins>${part}`),
);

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
    const words = String(script).split(/[\s"';&|]+/);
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
