import { tmpdir } from 'node:os';
import { checkoutGit } from './checkout.ts';

export async function gitVersion(): Promise<{ major: number; minor: number }> {
  const [, major, minor] = /(\d+)\.(\d+)/.exec((await checkoutGit(tmpdir(), ['version'])).toString()) ?? [];
  return { major: Number(major), minor: Number(minor) };
}
