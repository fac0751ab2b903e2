import type { ComparedFile } from './file.ts';
import type { SinkKind } from '../flow/tainted-value.ts';
import type { Source } from '../flow/sources.ts';

export const DANGERS: Record<SinkKind, { rule: string; target: string; harm: string; remedy: string }> = {
  shell: {
    rule: 'shell-injection',
    target: 'a shell command',
    harm: 'A value that holds ; or $(…) runs a command of its own.',
    remedy: 'Pass the arguments as a list, without a shell.',
  },
  code: {
    rule: 'code-injection',
    target: 'code that is run',
    harm: 'Whoever chooses the value can run code in this process.',
    remedy: 'Parse it as data instead.',
  },
  sql: {
    rule: 'sql-injection',
    target: 'SQL text',
    harm: 'A value that holds a quote changes the statement.',
    remedy: 'Bind it as a parameter.',
  },
  html: {
    rule: 'html-injection',
    target: 'HTML',
    harm: "A value that holds markup runs script in the reader's browser.",
    remedy: 'Escape it, or set it as text.',
  },
  path: {
    rule: 'path-traversal',
    target: 'a file path',
    harm: 'A value that holds ../ reaches files outside the intended folder.',
    remedy: 'Resolve the path and check that it stays inside that folder.',
  },
  key: {
    rule: 'unchecked-key',
    target: 'the name of a property that is set',
    harm: 'A name such as __proto__, constructor or __class__ changes what other objects inherit.',
    remedy: 'Allow only known names, or refuse those.',
  },
};

export const SOURCES: Record<Source, string> = {
  remote: 'comes from the request',
  caller: 'comes from the caller',
  'command-line': 'comes from the command line or standard input',
  environment: 'comes from the environment',
  unknown: 'is not constant',
};

/**
 * A title that says where in the file it is, and the identity that goes into its fingerprint. `words` gets the place,
 * which is empty at the top level. Dismissals are stored under the identity, so its wording is fixed.
 */
export function titled(file: ComparedFile, unit: string, words: (place: string) => string, identityWords = words) {
  const named = unit ? ` in \`${unit}\`` : '';
  const route = file.result.units.get(unit)?.route;
  return { title: words(route ? ` in the handler of ${route}` : named), identity: identityWords(named) };
}
