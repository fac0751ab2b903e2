import type { Ecosystem } from '../ecosystem.ts';
import { code } from './code.ts';
import { detection } from './detect.ts';
import { rust as dialect } from './dialect.ts';
import { environment } from './environment.ts';
import { imports } from './imports.ts';
import { locator } from './locate.ts';
import { narrow } from './narrow.ts';
import { registry } from './packages/index.ts';
import { cargo } from './report.ts';
import { tests } from './tests.ts';

export const rust: Ecosystem = {
  id: 'rust',
  sources: /\.rs$/,
  tests,
  grammars: [{ language: 'rust', endings: /\.rs$/i, dialect, imports, code }],
  registry,
  analyzers: /^rustfmt\b|^cargo (check|build|clippy|fmt)( |$)/,
  failures: { loadError: /could not compile/, needsDownload: /failed to (download|get `|load source)/ },
  tooling: {
    hooks: /build\.rs/,
    settings: /\.cargo\/config(\.toml)?/,
    programSetting: /^\s*(?:rustc-wrapper|runner)\s*=.*/,
  },
  environment,
  detection,
  runners: /\bcargo\b/,
  snippet: {
    names: ['examples/snippet.rs'],
    command(path) {
      const name = /(?:^|\/)examples\/(\w+)\.rs$/.exec(path)?.[1];
      return name && `cargo run --offline --quiet --example ${name}`;
    },
  },
  formats: [cargo],
  locator,
  narrow,
};
