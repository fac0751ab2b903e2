import { readFileSync, writeFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { ROOT } from './setup/paths.mjs';

const PAGES = { readme: 'docs/store.md', changelog: 'CHANGELOG.md' };
const RELATIVE = /(!?)\[([^\]]*)\]\((?!\w+:|#)([^)]*)\)/g;

/**
 * Writes the store's pages into dist, and gives vsce's flags for them. VS Code loads a page's pictures only over HTTPS,
 * never from the VSIX. So vsce points links and pictures at the manifest's `repository`, and with none they are left out.
 */
export function writeStorePages() {
  const { repository } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  return Object.entries(PAGES).flatMap(([name, source]) => {
    const text = readFileSync(join(ROOT, source), 'utf8').replace(RELATIVE, (_, picture, words, target) => {
      if (repository) return `${picture}[${words}](${posix.join(posix.dirname(source), target)})`;
      return picture ? '' : words;
    });
    writeFileSync(join(ROOT, 'dist', `${name}.md`), text);
    return [`--${name}-path`, `dist/${name}.md`];
  });
}
