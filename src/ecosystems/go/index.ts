import type { Ecosystem } from '../ecosystem.ts';
import { code } from './code.ts';
import { detection } from './detect.ts';
import { go as dialect } from './dialect.ts';
import { environment } from './environment.ts';
import { imports } from './imports.ts';
import { locator } from './locate.ts';
import { narrow } from './narrow.ts';
import { registry } from './packages/index.ts';
import { go as format } from './report.ts';
import { tests } from './tests.ts';
import { savedFlags } from './saved-flags.ts';
import { quote } from '../../record/text.ts';

export const go: Ecosystem = {
  id: 'go',
  sources: /\.go$/,
  tests,
  grammars: [{ language: 'go', endings: /\.go$/i, dialect, imports, code }],
  registry,
  analyzers: /^(gofmt|staticcheck)\b|^go (vet|build|fmt)( |$)/,
  failures: {
    loadError: /\[(build|setup) failed\]/,
    needsDownload: /missing go\.sum entry|go: .*(dial tcp|Forbidden)/,
  },
  environment,
  detection,
  runners: /\b(go test|gotestsum)\b/,
  snippet: { names: ['snippet/main.go'], command: (path) => `go run ${quote(`./${path}`)}` },
  // Only `go test` knows these flags, and other go commands pass over them. A count keeps it from its cache of results.
  hook: ({ current }) => ({ env: { GOFLAGS: `${current.GOFLAGS || savedFlags()} -test.v=true -count=1`.trim() } }),
  formats: [format],
  locator,
  narrow,
};
