import type { RepoPath } from '../record/path.ts';
import type { Rules } from './layers.ts';
import { matcher } from './patterns.ts';

export interface MatchingRisk {
  name: string;
  /** Those of the given paths that it covers. */
  paths: RepoPath[];
  lenses: string[];
  requireProof: boolean;
  builtIn: boolean;
}

interface BuiltInRisk {
  name: string;
  lenses: string[];
  /** Whole words of a path, so that `auth` finds `useAuth.ts` and not `authors.ts`. */
  words?: RegExp;
  files?: RegExp;
}

const BUILT_IN: BuiltInRisk[] = [
  {
    name: 'auth',
    lenses: ['auth-crypto'],
    words: /^(?:o?auth[nz]?|authenticat\w+|log(?:in|out)|sign(?:in|up)|passwords?|jwt|sso|saml|oidc|mfa|csrf)$/,
  },
  {
    name: 'payments',
    lenses: ['correctness', 'data-flow'],
    words: /^(?:payments?|billing|invoices?|refunds?|payouts?|stripe|paypal)$/,
  },
  {
    name: 'secrets',
    lenses: ['auth-crypto'],
    words: /^(?:secrets?|credentials?|crypto|(?:en|de)crypt\w*|vault|kms|keychain|keystore)$/,
  },
  { name: 'personal-data', lenses: ['data-flow'], words: /^(?:pii|gdpr|privacy|personal|customers?|patients?|kyc)$/ },
  { name: 'permissions', lenses: ['auth-crypto'], words: /^(?:permissions?|authori[sz]\w+|acls?|rbac|abac|iam)$/ },
  {
    name: 'prompts',
    lenses: ['data-flow'],
    files:
      /(?:^|\/)(?:prompts\/|(?:AGENTS|CLAUDE|GEMINI|copilot-instructions)\.md$|\.cursorrules$)|[._-]prompts?(?:\.\w+)?$/,
  },
  {
    name: 'build-scripts',
    lenses: ['supply-chain'],
    files:
      /^\.(?:github\/(?:workflows|actions)\/|circleci\/|husky\/|gitlab-ci\.yml$)|(?:^|\/)(?:package\.json|Makefile|Jenkinsfile|Dockerfile[^/]*|setup\.py|pyproject\.toml|build\.(?:rs|sh|gradle(?:\.kts)?)|pom\.xml|CMakeLists\.txt|binding\.gyp)$/,
  },
  {
    name: 'network',
    lenses: ['data-flow', 'runtime'],
    words: /^(?:network|https?|(?:web)?sockets?|webhooks?|proxy|cors|tls|grpc)$/,
  },
];

const PROSE = /\.(?:mdx?|rst|txt|adoc|png|jpe?g|gif|svg|css|scss)$/i;

function wordsOf(path: RepoPath): string[] {
  return PROSE.test(path) ? [] : (path.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? []).map((word) => word.toLowerCase());
}

/** The risks that a change to `paths` touches: those of every layer, then the built-in ones. */
export function matchingRisks(policy: Rules, paths: RepoPath[]): MatchingRisk[] {
  const stated = policy.layers
    .flatMap(({ file }) => file.risks ?? [])
    .map(({ name, paths: patterns, lenses = [], requireProof = false }) => {
      return { name, paths: paths.filter(matcher(patterns, { anyCase: true })), lenses, requireProof, builtIn: false };
    });
  const builtIn = BUILT_IN.map(({ name, lenses, words, files }) => {
    const touched = paths.filter(
      (path) => files?.test(path) || (words && wordsOf(path).some((word) => words.test(word))),
    );
    return { name, paths: touched, lenses, requireProof: false, builtIn: true };
  });
  const distinct = new Map([...stated, ...builtIn].map((risk) => [JSON.stringify(risk), risk]));
  return [...distinct.values()].filter((risk) => risk.paths.length > 0);
}
