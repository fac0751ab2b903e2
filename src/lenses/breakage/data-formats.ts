import { parse as parseJsonc, type ParseError, printParseErrorCode } from 'jsonc-parser';
import type { SyntaxFault } from '../../ecosystems/syntax/grammar.ts';
import { messageOf } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';

/** The tools that read these allow comments and trailing commas. */
const LENIENT_JSON =
  /\.jsonc$|(^|\/)(\.vscode\/|\.devcontainer|\.countersign\/|[jt]sconfig|\.?(eslint|oxlint|babel|swc)rc|(deno|biome|turbo|typedoc|api-extractor|rush|nx|c?spell|wrangler|renovate|language-configuration|appsettings[\w.]*)\.json$)/;
/** Another program fills these in before anything parses them. */
const TEMPLATED = /(?<!\$)\{\{|\{%|<%|^\s*#(if|include)\b/m;

function json(text: string, isLenient: boolean): SyntaxFault | undefined {
  const errors: ParseError[] = [];
  parseJsonc(text, errors, {
    allowTrailingComma: isLenient,
    disallowComments: !isLenient,
    allowEmptyContent: isLenient,
  });
  const [first] = errors;
  return (
    first && {
      line: text.slice(0, first.offset).split('\n').length,
      reason: printParseErrorCode(first.error).replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
    }
  );
}

async function yaml(text: string): Promise<void> {
  const { DEFAULT_SCHEMA, loadAll, Type } = await import('js-yaml');
  // Many programs have tags of their own, and most take a key twice.
  const tags = (['scalar', 'sequence', 'mapping'] as const).map((kind) => new Type('', { kind, multi: true }));
  loadAll(text, null, { schema: DEFAULT_SCHEMA.extend(tags), json: true });
}

/** `before` is the base's text: a JSON file that had comments may go on having them. */
export async function dataFault(path: RepoPath, text: string, before = ''): Promise<SyntaxFault | undefined> {
  if (/\.(jsonc?|ipynb|webmanifest)$/i.test(path)) {
    const fault = json(text, LENIENT_JSON.test(path) || (before !== '' && json(before, false) !== undefined));
    return fault && !/^\s*(\{\{|\{%|<%)|:\s*(\{\{|<%)/m.test(text) ? fault : undefined;
  }
  if (TEMPLATED.test(text)) return undefined;
  try {
    if (/\.ya?ml$/i.test(path)) await yaml(text);
    if (/\.toml$/i.test(path)) (await import('smol-toml')).parse(text, { integersAsBigInt: 'asNeeded' });
  } catch (error) {
    const { mark, line = (mark?.line ?? 0) + 1 } = error as { mark?: { line: number }; line?: number };
    return {
      line,
      reason: messageOf(error)
        .split('\n')[0]!
        .replace(/ \(\d+:\d+\)$/, ''),
    };
  }
  if (!/\.xml$/i.test(path)) return undefined;
  const checked = (await import('fast-xml-parser')).XMLValidator.validate(text);
  return checked === true ? undefined : { line: checked.err.line, reason: checked.err.msg };
}
