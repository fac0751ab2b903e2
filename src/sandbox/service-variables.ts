import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { readSmallFile } from '../ledger/small-file.ts';
import type { Check } from '../record/check.ts';
import { errnoOf, Failure, messageOf } from '../record/failure.ts';
import { VARIABLE_NAME } from './environment.ts';
import { isWithin } from './user-files.ts';

const LARGEST_ENV_FILE_KB = 100;

async function readEnvFile(check: Check, file: string, root: string): Promise<Record<string, string>> {
  const refuse = (problem: string, step: string) =>
    new Failure('usage', 'bad-env-file', `The env file ${file} of the check ${check.id} ${problem}. ${step}`);
  const unreadable = (error: unknown): never => {
    if (error instanceof Failure) throw error;
    if (errnoOf(error) === 'ENOENT') throw refuse('is missing', 'Create it, or remove "envFile" from the check.');
    throw refuse(`cannot be read (${messageOf(error)})`, 'Name a file that you can read.');
  };
  const path = await realpath(resolve(root, file)).catch(unreadable);
  if (!isWithin(path, await realpath(root))) throw refuse('lies outside the checkout', 'Move it inside.');
  const unfit = (problem: string) => refuse(problem, 'Name a dotenv file.');
  const text = (await readSmallFile(path, LARGEST_ENV_FILE_KB, unfit).catch(unreadable)).toString();
  const entries = Object.entries(parseEnv(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')));
  // The message quotes nothing: a malformed line may well be a secret.
  if (entries.some(([name]) => !VARIABLE_NAME.test(name)))
    throw refuse('has a malformed line', 'Write each as NAME=value.');
  return Object.fromEntries(entries.map(([name, value]) => [name, value ?? '']));
}

/** The variables of a check, `env` over `envFile`, and the values to mask in any output. */
export async function serviceVariables(
  check: Check,
  root: string,
): Promise<{ env: Record<string, string>; secrets: string[] }> {
  const env = { ...(check.envFile === undefined ? {} : await readEnvFile(check, check.envFile, root)), ...check.env };
  // A client prints the password of a URL decoded.
  return { env, secrets: [...new Set(Object.values(env).flatMap((value) => [value, unescape(value)]))] };
}
