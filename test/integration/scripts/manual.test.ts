import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { storePage } from '../../../scripts/store-pages.mjs';
import { ASSETS } from '../../fixtures/repository.ts';

const ROOT = join(ASSETS, '..');
const prose = (path) => readFileSync(join(ROOT, path), 'utf8').replace(/^```[^]*?^```/gm, '');
const targetsIn = (text) =>
  [...text.replace(/`.*?`/g, '').matchAll(/\]\((?!\w+:)([^)]+)\)/g)].map(([, target]) => target);
const anchorsOf = (path) =>
  [...prose(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('every link and picture of the manual and the walkthrough leads to what the VSIX holds', () => {
  const packed = ['dist/docs', 'media/walkthrough'].flatMap((folder) =>
    readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name.replaceAll('\\', '/')}`),
  );
  const links = packed
    .filter((path) => path.endsWith('.md'))
    .flatMap((page) => targetsIn(prose(page)).map((target) => [page, target]));
  const isDead = ([page, target]) => {
    const [file, anchor] = target.split('#');
    const path = file ? posix.join(posix.dirname(page), file) : page;
    return !packed.includes(path) || (anchor && !anchorsOf(path).includes(anchor));
  };
  expect(links).toContainEqual(['dist/docs/manual.md', 'images/panel.png']);
  expect(links.filter(isDead)).toEqual([]);
});

test.each(['docs/manual.md', 'CHANGELOG.md'])('in the store, %s leads into the repository, if there is one', (page) => {
  const files = targetsIn(storePage(page, 'https://example.com/countersign')).map((target) => target.split('#')[0]);
  expect(files).not.toEqual([]);
  expect(files.filter((file) => !existsSync(join(ROOT, file)))).toEqual([]);
  expect(targetsIn(storePage(page, undefined)).filter((target) => !target.startsWith('#'))).toEqual([]);
});
