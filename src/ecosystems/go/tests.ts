import type { TestConventions } from '../test-conventions.ts';

export const tests: TestConventions = {
  names: /_test\.go$/,
  runnable: /_test\.go$/,
  declaration: /^func (Test\w+)/gm,
  settings: /\.golangci(\.\w+)?/,
  call: /gotestsum|go test|\$[({]GO[)}] test/,
  filters: [[/go|GO/, /^-(run|skip|short)$/]],
};
