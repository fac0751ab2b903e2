import { posix } from 'node:path';
import { fileOrFolder, type OwnImports } from '../syntax/imports.ts';

const IMPORT = /^[ \t]*(?:pub(?:\(\w+\))? +)?(?:mod +(\w+);|use +(?:crate|super|self)::([\w:]+))/gm;

export const imports: OwnImports = {
  namesOf: fileOrFolder('mod'),
  find: (text, { beside, rooted }, path) =>
    [...text.matchAll(IMPORT)].flatMap(([, child, used]) => {
      const parts = (child ?? used!).split('::').filter(Boolean);
      const within = child ? beside(`${posix.basename(path, '.rs')}/${child}`) : [];
      const tried = parts.map((_, at) => rooted(parts.slice(0, parts.length - at).join('/')));
      return [within, ...tried].find((one) => one.length) ?? [];
    }),
};
