import type { OwnImports } from '../syntax/imports.ts';

const IMPORT = /^import +(?:static +)?([\w.]+)/gm;

export const imports: OwnImports = {
  seesFolder: true,
  namesOf: (stem) => [stem],
  find: (text, { rooted }) => [...text.matchAll(IMPORT)].flatMap(([, name]) => rooted(name!.replaceAll('.', '/'))),
};
