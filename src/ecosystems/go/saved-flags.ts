import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { platform } from '../../base/platform.ts';

/** What `go env -w GOFLAGS=…` has saved. The variable replaces that, and is not added to it. */
export function savedFlags(): string {
  const file = process.env.GOENV || join(platform().userSettings(), 'go', 'env');
  return existsSync(file) ? (/^GOFLAGS=(.*)/m.exec(readFileSync(file, 'utf8'))?.[1] ?? '') : '';
}
