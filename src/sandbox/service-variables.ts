import { readFile, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { parseEnv } from 'node:util';
import type { Check } from '../record/check.ts';
import { errnoOf, Failure, messageOf } from '../record/failure.ts';
import { VARIABLE_NAME } from './environment.ts';
import { isWithin } from './user-files.ts';

const SECRET_NAME = /pass|pwd|secret|token|key|credential|auth|salt/i;
/** Masking these would blank out test names and counts, and hide nothing. */
const COMMONPLACE =
  /^(.{0,3}|\d{1,5}|true|false|none|null|test|testing|development|staging|production|debug|info|warn|error|localhost|127\.0\.0\.1)$/i;
const FLAG = /^(.{0,2}|true|false)$/i;

async function readEnvFile(check: Check, file: string, root: string): Promise<Record<string, string>> {
  const refuse = (problem: string, step: string) =>
    new Failure('usage', 'bad-env-file', `The env file ${file} of the check ${check.id} ${problem}. ${step}`);
  const unreadable = (error: unknown): never => {
    if (errnoOf(error) === 'ENOENT') throw refuse('is missing', 'Create it, or remove "envFile" from the check.');
    throw refuse(`cannot be read (${messageOf(error)})`, 'Name a file that you can read.');
  };
  const path = await realpath(resolve(root, file)).catch(unreadable);
  if (!isWithin(path, await realpath(root))) throw refuse('lies outside the checkout', 'Move it inside.');
  const text = await readFile(path, 'utf8').catch(unreadable);
  const entries = Object.entries(parseEnv(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n')));
  // The message quotes nothing: a malformed line may well be a secret.
  if (entries.some(([name]) => !VARIABLE_NAME.test(name)))
    throw refuse('has a malformed line', 'Write each as NAME=value.');
  return Object.fromEntries(entries.map(([name, value]) => [name, value ?? '']));
}

/** A client that fails to connect prints the password of a URL on its own, often decoded. */
function passwordsIn(value: string): string[] {
  const password = /:\/\/[^\s/:]*:([^\s/]+)@/.exec(value)?.[1];
  if (password === undefined) return [];
  try {
    return [password, decodeURIComponent(password)];
  } catch {
    return [password];
  }
}

/** The variables of a check, `env` over `envFile`, and the values to mask in any output. */
export async function serviceVariables(
  check: Check,
  root: string,
): Promise<{ env: Record<string, string>; secrets: string[] }> {
  const env = { ...(check.envFile === undefined ? {} : await readEnvFile(check, check.envFile, root)), ...check.env };
  const secrets = Object.entries(env).flatMap(([name, value]) =>
    (SECRET_NAME.test(name) ? FLAG : COMMONPLACE).test(value) ? [] : [value, ...passwordsIn(value)],
  );
  return { env, secrets: [...new Set(secrets)] };
}
