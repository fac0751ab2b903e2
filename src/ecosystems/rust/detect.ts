import { homedir } from 'node:os';
import { join } from 'node:path';
import { namesIn } from '../../base/files.ts';
import { lineOf, optionsOf, shared } from '../commands/steps.ts';
import type { Detected, Detection, Folder } from '../detection.ts';

const MOST_MANIFESTS = 100;
const OPTIONAL =
  /^([\w-]+)\s*=\s*\{[^}]*\boptional\s*=\s*true|^\[dependencies\.([\w-]+)\]\n(?:(?!\[).*\n)*?optional\s*=\s*true/gm;

export const detection: Detection = { manifests: ['Cargo.toml'], detect };

async function detect(folder: Folder): Promise<Detected[]> {
  if (!folder.files.includes('Cargo.toml')) return [];
  const calls = folder.witnesses.filter((step) => /^cargo (test|nextest run)\b/.test(lineOf(step)));
  const excluded = shared(calls.map((step) => optionsOf(step, /^$/, /^--exclude$/)));
  const packages = /^default-members\s*=/m.test(await folder.read('Cargo.toml')) ? [] : ['--workspace', ...excluded];
  const features = calls
    .filter((step) => !/ (-p|--package|--no-default-features|--target|--manifest-path)\b/.test(lineOf(step)))
    .map((step) => optionsOf(step, /^--all-features$/, /^(--features|-F)$/).join(' '))
    .filter((options) => options !== '' && !/nightly|unstable/.test(options));
  const widest = features.find((options) => options === '--all-features') ?? features[0];
  const enabled = widest && (await canEnable(widest, folder)) ? [widest] : [];
  return [
    { id: 'cargo-test', run: ['cargo test', ...packages, '--no-fail-fast', ...enabled].join(' '), basis: 'standard' },
  ];
}

/** Features that CI turns on may need a nightly compiler, or crates that the owner has never fetched. */
async function canEnable(options: string, { files, read, root }: Folder): Promise<boolean> {
  const manifests = files.filter((file) => /(^|\/)Cargo\.toml$/.test(file)).slice(0, MOST_MANIFESTS);
  const text = (await Promise.all(manifests.map(read))).join('\n');
  if (options === '--all-features' && /^[\w-]*(nightly|unstable)[\w-]*\s*=\s*\[/m.test(text)) return false;
  if (!root) return true;
  const cache = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry', 'cache');
  const fetched = new Set(
    namesIn(cache).flatMap((one) => namesIn(cache, one).map((file) => file.replace(/-\d+\.\d+\..*/, ''))),
  );
  return [...text.matchAll(OPTIONAL)].every(([entry, inline, table]) => {
    const name = /\bpackage\s*=\s*"([^"]+)"/.exec(entry)?.[1] ?? inline ?? table!;
    return fetched.has(name) || text.includes(`name = "${name}"`);
  });
}
