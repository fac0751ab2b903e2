import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './setup/paths.mjs';
import { Problem } from './setup/run.mjs';

const LICENCE_FILE = /^(licen[cs]e|copying|notice|third.?party.?notices)/i;

/** The folder of the package that a file belongs to, or nothing for a file of ours. */
const packageOf = (file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [];

function noticeOf(folder) {
  const read = (name) => readFileSync(join(ROOT, folder, name), 'utf8');
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => read(entry.name).replaceAll('\r\n', '\n').trim());
  if (!license && !texts.length) throw new Problem(`${name} is bundled, and states no licence. Do without it.`);
  const credit = author ? ` Its author is ${author.name ?? author}.` : '';
  const heading = `${name} ${version}${license ? ` (${license})` : ''}`;
  return `${heading}\n\n${texts.join('\n\n') || `The package ships no licence text.${credit}`}`;
}

/** The licence of each package that has bytes in these esbuild outputs, or that one of `files` was copied from. */
export function thirdPartyNotices(metafiles, files) {
  const bundled = metafiles
    .flatMap(({ outputs }) => Object.values(outputs))
    .flatMap(({ inputs }) => Object.keys(inputs).filter((file) => inputs[file].bytesInOutput > 0));
  const notices = [...new Set([...bundled, ...files].flatMap(packageOf))].map(noticeOf);
  const parts = ['Countersign contains the following software of others.', ...[...new Set(notices)].sort()];
  return `${parts.join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}
