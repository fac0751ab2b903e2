import { literalScope } from '../record/brief.ts';
import { DEFAULT_BUDGET } from '../record/budget.ts';
import type { Check } from '../record/check.ts';
import type { RepoPath } from '../record/path.ts';
import { patternMistake } from './patterns.ts';

const GUARDED_FOLDER = /^(?:\.github\/workflows|(?:[^/]+\/){0,3}?(?:migrations|db\/migrate))\//;
const GUARDED_FILE = /^(?:\.github\/)?CODEOWNERS$|^\.gitlab-ci\.yml$/;
const AUTH_FOLDER = /^(?:[^/]+\/){0,3}?auth(?:entication)?\//;
const MOST_PATTERNS = 12;

/** The start of each path that `shape` matches, as a pattern for that folder or file alone. */
function patternsFor(paths: RepoPath[], ...shapes: RegExp[]): string[] {
  const found = paths.flatMap((path) => shapes.flatMap((shape) => shape.exec(path)?.[0] ?? []));
  return [...new Set(found)]
    .map(literalScope)
    .filter((pattern) => !patternMistake(pattern) && !pattern.includes('\ufffd'))
    .sort()
    .slice(0, MOST_PATTERNS);
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const entries = Object.entries(value).filter(([, one]) => one !== undefined);
  return `{ ${entries.map(([key, one]) => `${JSON.stringify(key)}: ${inline(one)}`).join(', ')} }`;
}

/** A key with its list, or with a commented example where nothing was detected. */
function list(key: string, entries: unknown[], example: unknown, indent = '  '): string {
  if (entries.length === 0) return `// "${key}": ${inline([example])},`;
  return [`"${key}": [`, entries.map((entry) => `${indent}  ${inline(entry)}`).join(',\n'), `${indent}],`].join('\n');
}

/** A commented policy for this repository. It only tightens the defaults, so it needs nobody's consent. */
export function starterPolicy({ checks, paths }: { checks: Check[]; paths: RepoPath[] }): string {
  const risk = (folders: string[]) => ({ name: 'auth', paths: folders, lenses: ['auth-crypto'], requireProof: true });
  const auth = patternsFor(paths, AUTH_FOLDER);
  return `// What agents may do in this repository. Every key is optional, and the strictest matching rule wins.
// Try a rule with: countersign policy explain "git push"
{
  "version": 1,

  // Gitignore patterns from the repository root. Env files and private keys are hidden without a rule.
  "paths": {
    // Agents may change only these.
    // "write": ["src/**", "test/**"],

    // Agents may read these, and never change them.
    ${list('protect', patternsFor(paths, GUARDED_FOLDER, GUARDED_FILE), 'migrations/**', '    ')}

    // Agents and checks never see these.
    "hide": []
  },

  // The first words of a command. Each part of a chain, pipe or substitution is judged on its own.
  // Other commands run unasked in the sandbox, and ask where there is none.
  "commands": {
    "allow": [],
    "ask": [],
    "deny": ["git push"]
  },

  // Commands have no network. Each user is asked to consent to the hosts that you list.
  // "network": { "allow": ["api.example.com"] },

  // Run before and after each change, on fresh copies.
  ${list('checks', checks, { id: 'unit', run: 'make test' })}

  // Changes to these paths need these lenses, and a test that fails before and passes after.
  ${list('risks', auth.length > 0 ? [risk(auth)] : [], risk(['src/auth/**']))}

  // What one task may spend. These are the defaults; written here, they also cap what a brief can ask for.
  // "budget": ${inline(DEFAULT_BUDGET)},

  // With "required", no task starts on a machine without a working sandbox.
  "sandbox": "preferred"
}
`;
}
