import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

const filesAsText = {
  name: 'files-as-text',
  transform: (text, id) => (/\.(md|hook\.cjs|py|rb)$/.test(id) ? `export default ${JSON.stringify(text)};` : undefined),
};

const project = (name, limit, more) => ({
  plugins: [filesAsText],
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout: limit,
    hookTimeout: limit,
    tags: [{ name: 'slow' }],
    // Loading the product anew for each file would take longer than most files' tests.
    isolate: false,
    fsModuleCache: true,
    setupFiles: ['test/fixtures/each-file.ts'],
    ...more,
  },
});

export default defineConfig({
  test: {
    // The default leaves one worker on two cores, and these tests often wait for a child process.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    projects: [
      project('unit', 120_000),
      project('integration', 120_000),
      project('panel', 300_000, { fileParallelism: false }),
      project('browser', 300_000, { fileParallelism: false }),
    ],
  },
});
