import type { Ecosystem } from '../ecosystem.ts';
import { hookReport } from '../reports/hook-report.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { hook } from './hook.ts';
import { quote } from '../../record/text.ts';

const runners = /\b(rake|rspec|ruby|rails)\b/;

export const ruby: Ecosystem = {
  id: 'ruby',
  sources: /\.rb$/,
  tests: {
    names: /_(spec|test)\.rb$/,
    runnable: /_(spec|test)\.rb$|^(test|spec)_(?!helper)/,
    // With brackets, Node's pattern finds it. With no block, it is only a note of what to write.
    declaration:
      /^[ \t]*[xf]?(?:it|specify|example|scenario|test) +(['"])((?:\\.|(?!\1)[^\\\n]){1,300})\1(?=(?:,.*)? (?:do\b|\{))/gm,
    config: /^\.rspec$/,
    call: /rspec|(?:rake|rails) (?:test|spec)/,
    filters: [[/rspec/, /^(-[et]|--(example|tag|exclude-pattern))$/]],
  },
  unreadManifests: /Gemfile(\.lock)?/,
  analyzers: /^(rubocop|standardrb)\b/,
  failures: { loadError: /cannot load such file/, missingPackage: /Could not find (?:gem ')?([\w-]+?)(?:-\d\S*)?[ ']/ },
  environment,
  detection,
  runners,
  snippet: { names: ['snippet.rb'], command: (path) => `ruby -Ilib ${quote(`./${path}`)}` },
  hook,
  formats: ['minitest', 'testunit', 'rspec'].map(hookReport),
  narrow: ({ programs, selected }) => (programs.some((one) => runners.test(one)) ? { hooked: selected } : undefined),
};
