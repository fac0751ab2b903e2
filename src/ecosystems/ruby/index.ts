import type { Ecosystem } from '../ecosystem.ts';
import { hookReport } from '../reports/hook-report.ts';
import { detection } from './detect.ts';
import { environment } from './environment.ts';
import { hook } from './hook.ts';

const runners = /\b(rake|rspec|ruby|rails)\b/;

export const ruby: Ecosystem = {
  id: 'ruby',
  sources: /\.rb$/,
  environment,
  detection,
  runners,
  hook,
  formats: ['minitest', 'testunit', 'rspec'].map(hookReport),
  narrow: ({ programs, selected }) => (programs.some((one) => runners.test(one)) ? { hooked: selected } : undefined),
};
