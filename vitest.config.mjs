import { defineConfig } from 'vitest/config';

const markdownAsText = {
  name: 'markdown-as-text',
  transform: (text, id) => (id.endsWith('.md') ? `export default ${JSON.stringify(text)};` : undefined),
};

export default defineConfig({
  plugins: [markdownAsText],
  test: { include: ['test/{unit,integration,browser}/**/*.test.ts'], testTimeout: 120_000, hookTimeout: 120_000 },
});
