import { posix } from 'node:path';
import type { OwnImports } from '../syntax/imports.ts';

const IMPORT = /^[ \t]*(?:import[ \t]+)?(?:[\w.]+[ \t]+)?"([\w./-]+)"[ \t]*(?:\/\/.*)?$/gm;

export const imports: OwnImports = {
  seesFolder: true,
  namesOf: (stem) => [posix.dirname(stem)],
  find: (text, { named }) =>
    [...text.matchAll(IMPORT)].flatMap(([, name]) => {
      const parts = name!.split('/');
      return parts.map((_, at) => named(`/${parts.slice(at + 1).join('/')}`)).find((one) => one.length) ?? [];
    }),
};
