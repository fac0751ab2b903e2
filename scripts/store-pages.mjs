import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ROOT } from './setup/paths.mjs';

const PAGES = { readme: 'docs/manual.md', changelog: 'CHANGELOG.md' };
const RELATIVE = /(!?)\[([^\]]*)\]\((?!\w+:|#)([^)]*)\)/g;

/**
 * The Extensions view loads a page's pictures and links only from the web, never from the VSIX. So vsce points them at
 * the manifest's `repository`, from its root, and with none they are left out.
 */
export function storePage(source, repository) {
  return readFileSync(join(ROOT, source), 'utf8').replace(RELATIVE, (_, picture, words, target) => {
    if (repository) return `${picture}[${words}](${posix.join(posix.dirname(source), target)})`;
    return picture ? '' : words;
  });
}

/** Writes the store's pages into dist, and gives vsce's flags for them. */
export function writeStorePages() {
  const { repository } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  return Object.entries(PAGES).flatMap(([name, source]) => {
    writeFileSync(join(ROOT, 'dist', `${name}.md`), storePage(source, repository));
    return [`--${name}-path`, `dist/${name}.md`];
  });
}
