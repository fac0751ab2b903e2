// Checks the imports of src and webview-ui, under the current folder, against .dependency-cruiser.mjs.
import { globSync, readFileSync } from 'node:fs';
import { cruise } from 'dependency-cruiser';
import config from '../.dependency-cruiser.mjs';

const files = globSync('{src,webview-ui}/**/*.{ts,tsx}').map((file) => file.replaceAll('\\', '/'));
const folders = [...new Set(files.map((file) => file.split('/')[0]))];
const { output } = await cruise(
  folders,
  { ...config.options, validate: true, ruleSet: config },
  config.options.enhancedResolveOptions,
);

// With a TypeScript that it does not support, dependency-cruiser reads nothing and passes.
const read = new Set(output.modules.map((module) => module.source));
const problems = [
  ...(files.length === 0 ? ['No source files here. Run this from the repository root.'] : []),
  ...files.filter((file) => !read.has(file)).map((file) => `not-read: ${file}`),
  ...files
    .filter((file) => file !== 'src/base/platform.ts' && /\bprocess\.platform\b/.test(readFileSync(file, 'utf8')))
    .map((file) => `platform-only-in-base: ${file}`),
  ...output.summary.violations.map(({ rule, from, to, cycle }) => {
    const targets = cycle?.map((step) => step.name) ?? (to === from ? [] : [to]);
    return `${rule.name}: ${[from, ...targets].join(' → ')}`;
  }),
];

if (problems.length > 0) {
  console.error(`${problems.join('\n')}\nThe rules are in .dependency-cruiser.mjs.`);
  process.exitCode = 1;
} else {
  console.log(`${files.length} modules keep to their layers.`);
}
