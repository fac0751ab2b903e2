import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { namesIn } from '../../base/files.ts';
import { shellWord, type Step, stepsOf } from '../commands/steps.ts';
import type { Folder } from '../detection.ts';
import { environmentsIn, PROGRAMS } from './environment/virtualenv.ts';

/** What tox's default environment runs. */
export interface ToxRun {
  steps: Step[];
  /** Its `changedir`. */
  folder?: string;
}

const Posargs = z.object({ default: z.array(z.string()).default([]) }).transform((value) => value.default);
const Base = z.object({
  commands: z.array(z.array(z.union([z.string(), Posargs]))),
  set_env: z.record(z.string(), z.unknown()).default({}),
  change_dir: z.string().optional(),
});
const Tox = z.object({ env_run_base: Base.optional(), legacy_tox_ini: z.string().optional() });

export async function toxRun({ read }: Folder): Promise<ToxRun | undefined> {
  const tox = (await fromToml(await read('tox.toml'), false)) ?? (await fromToml(await read('pyproject.toml'), true));
  const ini = `${await read('tox.ini')}\n${await read('setup.cfg')}\n${tox?.legacy_tox_ini ?? ''}`;
  const section = /^\s*\[testenv\].*\n([^]*?)(?=^\s*\[[\w.:{},-]+\][ \t]*(?:[#;].*)?$|$(?![^]))/m.exec(ini)?.[1];
  if (section !== undefined) {
    const [folder] = linesOf(section, 'change_?dir');
    return runOf(linesOf(section, 'commands'), linesOf(section, 'set_?env'), folder);
  }
  if (!tox?.env_run_base) return undefined;
  const { commands, set_env, change_dir } = tox.env_run_base;
  const word = (text: string) => (text.includes('{') ? text : shellWord(text));
  const variables = Object.entries(set_env).flatMap(([name, value]) =>
    typeof value === 'string' ? `${name}=${value}` : [],
  );
  return runOf(
    commands.map((words) => words.flat().map(word).join(' ')),
    variables,
    change_dir,
  );
}

async function fromToml(text: string, isNested: boolean) {
  if (!text.includes(isNested ? '[tool.tox' : 'commands')) return undefined;
  const { parse } = await import('smol-toml');
  try {
    const document = parse(text);
    return isNested ? z.object({ tool: z.object({ tox: Tox }) }).parse(document).tool.tox : Tox.parse(document);
  } catch {
    return undefined;
  }
}

/** The lines of a setting that hold for every environment, or for all but some. */
function linesOf(section: string, key: string): string[] {
  const value =
    new RegExp(`^([ \\t]*)${key}[ \\t]*[=:](.*(?:\\n(?:\\1[ \\t]+.*|[#;].*|$))*)`, 'm').exec(section)?.[2] ?? '';
  return value
    .replace(/\\\n\s*/g, ' ')
    .split('\n')
    .map((line) => line.trim().replace(/^(![\w!,-]+|py3?|tests?): +/, ''))
    .filter((line) => line && !/^[#;]|^[\w!,{}.-]+: /.test(line));
}

function runOf(commands: string[], variables: string[], folder: string | undefined): ToxRun {
  const substitute = (text: string) =>
    text
      .replace(/\{(toxinidir|tox_root)\}(\/|\{\/\})/g, '')
      .replace(/\{(toxinidir|tox_root)\}/g, '.')
      .replace(/\{env_?python\}|\{env_?bin_?dir\}\/python/g, 'python')
      .replace(/\{env_?bin_?dir\}\//g, '')
      .replace(/\{(?:posargs|env:\w+)(?::([^{}]*))?\}/g, '$1')
      .replace(/\{[^{}]*\}/g, '$$TOX');
  const assignments = variables.map((line) => substitute(line).replace(/\s*=\s*/, '='));
  return {
    steps: commands
      .flatMap((line) => stepsOf(substitute(line.replace(/^- */, ''))))
      .map((step) => ({ ...step, assignments })),
    folder: folder === undefined || /\$|^\.$/.test(substitute(folder)) ? undefined : substitute(folder),
  };
}

/** The folder of programs of the environment that the owner's last `tox` made for the tests, relative to the project. */
export function toxPrograms(project: string, runner: string): string | undefined {
  const names = environmentsIn(join(project, '.tox'))
    .filter((name) => !/^\.|lint|doc|typ|mypy|style|format|flake|pkg|build/.test(name))
    .toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
  const hasRunner = (name: string) =>
    runner !== 'pytest' || namesIn(project, `.tox/${name}/${PROGRAMS}`).some((file) => file.startsWith('pytest'));
  const works = (name: string) =>
    ['python', 'python.exe'].some((file) => existsSync(join(project, '.tox', name, PROGRAMS, file)));
  const name = names.find((one) => /^[\w.-]+$/.test(one) && works(one) && hasRunner(one));
  return name && `.tox/${name}/${PROGRAMS}`;
}
