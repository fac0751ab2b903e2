import { lstat, mkdir, mkdtemp, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { writeJsonFile } from '../../ledger/json-file.ts';
import { loginFileOf, type Preset } from './presets.ts';

const LARGEST_LOGIN = 100_000;
const SHORTEST_TOKEN = 20;

export interface PrivateHome {
  env: Record<string, string>;
  /** The tokens in the login. */
  secrets: string[];
  /** Removes it, once the agent has ended. Gives the tokens of a login that the agent has renewed. */
  close(): Promise<string[]>;
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function tokensIn(value: unknown, name = ''): string[] {
  if (typeof value === 'string') return /token|key|secret/i.test(name) && value.length >= SHORTEST_TOKEN ? [value] : [];
  return Object.entries(value ?? {}).flatMap(([key, inner]) => tokensIn(inner, key));
}

/**
 * A home for the agent's settings that holds a copy of its login, and nothing else of the user's. The real one has
 * their history, and hooks through which a sandboxed process could leave code to run later.
 */
export async function openPrivateHome(preset: Preset, temp: string): Promise<PrivateHome> {
  const folder = await realpath(await mkdtemp(join(temp, 'agent-')));
  const real = loginFileOf(preset);
  const login = real && (await readFile(real, 'utf8'));
  const { env, files } = preset.setUp(Boolean(login));
  for (const [path, text] of Object.entries({ ...files, ...(login ? { [preset.home.login]: login } : {}) })) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text, { mode: 0o600 });
  }
  return {
    env: { ...env, [preset.home.variable]: folder },
    secrets: tokensIn(parsed(login ?? '')),
    async close() {
      try {
        return real && login ? await keepRenewal(join(folder, preset.home.login), real, login) : [];
      } finally {
        await rm(folder, { recursive: true, force: true, maxRetries: 2 });
      }
    },
  };
}

/** Renewing a login spends its old token, so without the new one the user would be logged out. */
async function keepRenewal(copy: string, real: string, before: string): Promise<string[]> {
  const stats = await lstat(copy).catch(() => undefined);
  if (!stats?.isFile() || stats.size > LARGEST_LOGIN || (await realpath(copy)) !== copy) return [];
  const [old, renewed] = [parsed(before), parsed(await readFile(copy, 'utf8'))];
  const tokens = tokensIn(renewed);
  const isRenewal =
    tokens.some((token) => !before.includes(token)) && Object.keys(old ?? {}).every((key) => key in Object(renewed));
  // A login that has changed meanwhile is the newer one.
  if (isRenewal && (await readFile(real, 'utf8').catch(() => '')) === before)
    await writeJsonFile(await realpath(real), renewed);
  return tokens;
}
