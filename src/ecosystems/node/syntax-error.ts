import type { ParserPlugin } from '@babel/parser';
import type { SyntaxCheck } from '../syntax/grammar.ts';

const COMMON: ParserPlugin[] = [
  'decorators',
  'decoratorAutoAccessors',
  'exportDefaultFrom',
  'deprecatedImportAssert',
  'sourcePhaseImports',
  'deferredImportEvaluation',
];

/** The grammar lags behind the language, so Babel has the last word. */
export const syntaxError: SyntaxCheck = async ({ errors }, text, path) => {
  if (errors.length === 0) return undefined;
  const { parse } = await import('@babel/parser');
  const dialects: ParserPlugin[][] = /\.[cm]?ts$/i.test(path)
    ? [['typescript']]
    : [
        ['typescript', 'jsx'],
        ['flow', 'jsx'],
      ];
  let first: { line: number; reason: string } | undefined;
  for (const plugins of dialects) {
    try {
      // What Babel recovers from, such as a `return` outside a function, some runtime allows.
      parse(text, { sourceType: 'unambiguous', errorRecovery: true, plugins: [...COMMON, ...plugins] }).errors?.forEach(
        (error) => {
          if (/^(MissingSemicolon|UnexpectedToken|Unterminated)/.test(error.reasonCode)) throw error;
        },
      );
      return undefined;
    } catch (error) {
      const { loc, message } = error as { loc?: { line: number }; message: string };
      first ??= { line: loc?.line ?? errors[0]!.line, reason: message.replace(/ \(\d+:\d+\)$/, '') };
    }
  }
  return first;
};
