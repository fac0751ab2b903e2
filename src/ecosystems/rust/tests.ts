import { matching, type TestConventions } from '../test-conventions.ts';

/** As rustfmt lays them out: the module's closing brace is the first at the start of a line. */
const TEST_MODULES = matching(
  'tests',
  /^#\[cfg\(test\)\]\s*(?:#\[.*\]\s*)*(?:pub )?mod \w+(?:;|\s*\{(?:.*\}\s*$|[^]*?^\}))/gm,
);

export const tests: TestConventions = {
  names: /^(tests?|.*_tests?)\.rs$/,
  config: /^nextest\.toml$/,
  settings: /(Cargo|nextest|tarpaulin)\.toml/,
  switches: [/^Cargo\.toml$/, /^(auto)?tests?$/],
  parts: [[/\.rs$/, TEST_MODULES]],
  call: /cargo (?:test|nextest)/,
  takesNames: /^cargo/,
};
