import { fileOrFolder, type OwnImports } from '../syntax/imports.ts';

const IMPORT = /\b(?:from|import|require)\s*(?:\(\s*)?['"](\.\.?(?:\/[^'"\n]*)?|[@~#]\/[^'"\n]+)['"]/g;

export const imports: OwnImports = {
  namesOf: fileOrFolder('index'),
  find: (text, { beside, rooted }) =>
    [...text.matchAll(IMPORT)].flatMap(([, name]) => {
      const module = name!.replace(/\.[cm]?[jt]sx?$/, '');
      return module.startsWith('.') ? beside(module) : rooted(module.slice(2));
    }),
};
