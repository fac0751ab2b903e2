import { parse } from 'yaml';
import * as z from 'zod';
import { checkPatterns, matcher } from '../../policy/patterns.ts';
import { Failure, messageOf } from '../../record/failure.ts';
import { displayPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { ModelLens } from './lenses.ts';

const FOLDER = '.countersign/lenses/';
const LONGEST = 12_000;
const FRONT_MATTER = /^---[ \t]*\n([^]*?\n)??---[ \t]*(?:\n|$)/;

const Settings = z.strictObject({
  paths: z.union([z.string().transform((one) => [one]), z.array(z.string())]).optional(),
});

/** The lenses that leads wrote. A broken one stops the task: leaving it out would look like a clean review. */
export async function customLenses(rules: FrozenTree, taken: string[]): Promise<ModelLens[]> {
  const paths = (await rules.files())
    .map(({ path }) => path)
    .filter((path) => path.startsWith(FOLDER) && /^(?!readme\.)[^/]+\.md$/i.test(path.slice(FOLDER.length)));
  return Promise.all(paths.map(async (path) => readLens(path, (await rules.readText(path)) ?? '', taken)));
}

function readLens(path: string, raw: string, taken: string[]): ModelLens {
  const broken = (cause: string) => new Failure('usage', 'bad-lens', `${displayPath(path)}: ${cause}`);
  const id = path.slice(FOLDER.length, -'.md'.length);
  if (!/^[a-z][a-z0-9-]*$/.test(id)) throw broken('name a lens in lower-case letters, digits and hyphens.');
  if (taken.includes(id)) throw broken(`"${id}" is a built-in name. Give the file another.`);
  const text = raw.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
  const [front = '', yaml = ''] = FRONT_MATTER.exec(text) ?? [];
  const speciality = text.slice(front.length).trim();
  if (!speciality) throw broken('it is empty. Say what the reviewer should look for.');
  if (speciality.length > LONGEST) throw broken(`it is longer than ${LONGEST} characters. Shorten or split it.`);
  let patterns: string[] | undefined;
  try {
    patterns = Settings.parse(parse(yaml, { logLevel: 'error' }) ?? {}).paths;
  } catch (error) {
    const cause = error instanceof z.ZodError ? error.issues[0]!.message : messageOf(error).split('\n')[0];
    throw broken(`its front matter takes only "paths", a list of quoted patterns. ${cause}`);
  }
  checkPatterns(patterns ?? [], displayPath(path));
  const matches = patterns && matcher(patterns, { anyCase: true });
  return {
    id,
    speciality,
    custom: true,
    unneeded: 'No changed file is among its paths.',
    trigger(diffs) {
      if (!matches) return `${displayPath(path)} applies to every change.`;
      const file = diffs.find(({ path: changed, oldPath = changed }) => matches(changed) || matches(oldPath));
      return file && `${displayPath(path)} covers ${displayPath(file.path)}.`;
    },
  };
}
