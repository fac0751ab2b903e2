import { resolve } from 'node:path';
import envPaths from 'env-paths';

/** The per-user folder of stores, scratches and ledgers, shared by the editor and the command line. */
export function stateHome(): string {
  return resolve(process.env.COUNTERSIGN_HOME || envPaths('countersign', { suffix: '' }).data);
}
