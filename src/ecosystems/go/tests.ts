import type { TestConventions } from '../test-conventions.ts';

export const tests: TestConventions = { names: /_test\.go$/, runnable: /_test\.go$/, declaration: /^func (Test\w+)/gm };
