import { join } from 'node:path';
import { quote } from '../../record/text.ts';
import type { Hook, HookContext } from '../reports/hook.ts';
import index from './hooks/index.hook.cjs';
import jasmine from './hooks/jasmine.hook.cjs';
import jest from './hooks/jest.hook.cjs';
import mocha from './hooks/mocha.hook.cjs';
import nodeTest from './hooks/node-test.hook.cjs';
import otherSteps from './hooks/other-steps.hook.cjs';
import runner from './hooks/runner.hook.cjs';
import tap from './hooks/tap.hook.cjs';
import vitest from './hooks/vitest.hook.cjs';

const MODULES = { index, jasmine, jest, mocha, 'node-test': nodeTest, 'other-steps': otherSteps, runner, tap, vitest };

/** Task runners would answer with the output of an earlier run, or leave a daemon behind. */
const NO_TASK_CACHE = { TURBO_FORCE: 'true', NX_SKIP_NX_CACHE: 'true', NX_DAEMON: 'false', WIREIT_CACHE: 'none' };

export function hook({ folder, current }: HookContext): Hook {
  const preload = `--require ${JSON.stringify(join(folder, 'index.hook.cjs'))}`;
  return {
    files: Object.fromEntries(Object.entries(MODULES).map(([name, text]) => [`${name}.hook.cjs`, text])),
    env: { ...NO_TASK_CACHE, NODE_OPTIONS: `${current.NODE_OPTIONS ?? ''} ${preload}`.trim() },
    // Scripts such as `NODE_OPTIONS=--experimental-vm-modules jest` drop the hook.
    shims: {
      node: `hook=${quote(preload)}
case "$COUNTERSIGN_RUNNER:$NODE_OPTIONS" in 1:* | *"$hook"*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS $hook" ;; esac`,
    },
  };
}
