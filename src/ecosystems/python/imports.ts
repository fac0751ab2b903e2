import { fileOrFolder, type OwnImports } from '../syntax/imports.ts';

const IMPORT = /^[ \t]*(?:from +(\.*)([\w.]*) +import +(?:\(([^)]*)|(.*))|import +(.*))/gm;

export const imports: OwnImports = {
  namesOf: fileOrFolder('__init__'),
  find: (text, { beside, rooted }) =>
    [...text.matchAll(IMPORT)].flatMap(([, dots, from = '', listed, names = listed ?? '', plain]) => {
      const words = (plain ?? names).split(',').map((one) => /^\s*([\w.]*)/.exec(one)![1]!);
      return [from, ...words.map((word) => `${from}/${word}`)].flatMap((name) => {
        const module = name.replaceAll('.', '/').replace(/^\/|\/$/g, '');
        return dots ? beside('../'.repeat(dots.length - 1) + module) : module ? rooted(module) : [];
      });
    }),
};
