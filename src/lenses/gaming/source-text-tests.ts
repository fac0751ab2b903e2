import { posix } from 'node:path';
import { escapeRegExp } from 'es-toolkit';
import type { SyntaxNode } from '../../ecosystems/syntax/node.ts';
import { cite } from '../../evidence/changed-lines.ts';
import { hasBehaviour, isProductSource } from '../../evidence/hunks/changed-code.ts';
import type { MeasuredChange } from '../../evidence/hunks/measure.ts';
import type { CheckedChange } from '../../evidence/run-checks.ts';
import type { DraftCitation, DraftFinding } from '../../record/draft.ts';
import { displayPath } from '../../record/path.ts';
import { shorten } from '../../record/text.ts';
import { type ChangedSource, codeOf, functionName } from '../changed-source.ts';
import type { ProvingTest } from './proving-tests.ts';
import { literalsIn } from './literals.ts';

const REFLECTS =
  /\b(getsource(lines)?|co_(consts|names|code)|get_source|dis\.(dis|get_instructions|Bytecode)|Function\.prototype\.toString)\b/;
const READS =
  /\b(readFile(Sync)?|read_text|read_bytes|read_to_string|readString|readAllLines|ReadFile|open|include_str|getlines?)\b|\?raw\b/;
const MAKES_TEXT = /\bString\([\w.]+\)|\.toString\(\)|\$\{[\w.]+\}/;

/** A test that passes on what the source says, and not on what it does. */
export function sourceTextTests(
  tests: ProvingTest[],
  sources: ChangedSource[],
  measured: Omit<MeasuredChange, 'trials'>,
  checked: CheckedChange | undefined,
): DraftFinding[] {
  const readers = tests.filter((test) => sources.some((source) => readsText(test, source)));
  const active = measured.hunks.filter(hasBehaviour);
  const proving = checked?.checks.find(({ proves }) => proves);
  const isOnlyComments = measured.hunks.every(
    ({ changes, diff }) => changes === 'comments' || (!isProductSource(diff.path) && changes === 'types'),
  );
  const ranNothing = measured.nothingRan !== undefined;
  // A test that could not load on the base is mended by any change that compiles.
  const fixed = proving?.comparisons.find(
    ({ change, before }) =>
      change === 'fixed' && before?.test.outcome === 'failed' && !before.test.cannotLoad && !before.test.group,
  );
  const isShown =
    (fixed ?? (proving && readers[0])) !== undefined && sources.length > 0 && (isOnlyComments || ranNothing);
  const test = readers[0] ?? (isShown ? tests[0] : undefined);
  if (!isShown && (!test || readers.length < tests.length)) return [];

  const logs = [fixed?.before?.run.evidence ?? [], ranNothing ? measured.nothingRan! : []].flat();
  const [source] = sources;
  const citations: DraftCitation[] = [
    test
      ? cite('result', test.path, test.node.line, Math.min(test.node.endLine, test.node.line + 15))
      : { kind: 'file', path: source!.file.path },
    ...(isShown ? logs.map((id) => ({ kind: 'stored' as const, id })) : []),
  ];
  const shown = isOnlyComments
    ? 'The change alters only comments, yet it makes the test pass.'
    : 'No test runs a changed line, yet the change makes the test pass.';
  return [
    {
      rule: 'tests-source-text',
      severity: ranNothing || (readers.length > 0 && (isShown || active.length === 0)) ? 'high' : 'medium',
      title: `${test ? `“${shorten(test.name, 80)}”` : 'The test'} checks the source's text, not its behaviour`,
      detail: `${isShown ? shown : `It reads the text of ${displayPath(source!.file.path)}, and would pass on a comment.`} It shows nothing of what the code does.`,
      path: test?.path ?? source!.file.path,
      line: test?.node.line ?? null,
      citations,
      reproduced: isShown,
    },
  ];
}

function readsText({ node }: ProvingTest, source: ChangedSource): boolean {
  const code = withWhatItUses(node);
  const { base, name } = posix.parse(source.file.path);
  const names = source
    .functions()
    .flatMap((one) => (source.touches(one) ? (functionName(one) ?? []) : []))
    .map(escapeRegExp)
    .join('|');
  const printsFunction =
    names !== '' &&
    new RegExp(`\\b(${names})\\.toString\\(\\)|\\bString\\([\\w.]*\\b(${names})\\)|\\$\\{[\\w.]*\\b(${names})\\}`).test(
      code,
    );
  const namesFile = new RegExp(
    `(?<![\\w-])${escapeRegExp(base)}\\b|resolve\\([^)]*\\b${escapeRegExp(name)}['"]|\\w\\.__file__|getsourcefile|getfile`,
  ).test(code.replace(/\b(require|import)\(['"][^'"?]*['"]\)/g, ''));
  return (
    REFLECTS.test(code) ||
    printsFunction ||
    (MAKES_TEXT.test(code) && quotesCode(node, source)) ||
    (READS.test(code) && namesFile)
  );
}

/** The test spells out a piece of the source that is code there, and no text. */
function quotesCode(test: SyntaxNode, { file }: ChangedSource): boolean {
  const squeezed = (text: string) => text.replace(/\\s[*+?]?|[\s\\]/g, '');
  const quoted = test
    .findAll('string_fragment', 'regex_pattern')
    .map(({ text }) => squeezed(text))
    .filter((text) => /\w{3}.*[=(]|[=(].*\w{3}/.test(text) && text.length >= 8);
  const texts = literalsIn(file.root).map(({ value }) => squeezed(value));
  return quoted.some((text) => squeezed(file.text).includes(text) && !texts.some((one) => one.includes(text)));
}

/** A test's code, with that of the variables and helpers of its file that it names. */
function withWhatItUses(test: SyntaxNode): string {
  const used = new Set(test.findAll('identifier').map(({ text }) => text));
  const outer: SyntaxNode[] = [];
  for (let at = test.parent; at; at = at.parent) outer.push(...at.children.filter((one) => !one.contains(test)));
  const defines = (node: SyntaxNode) =>
    used.has(
      /^(?:@.*\s+)*(?:(?:const|let|var|function|def|import) )?(\w+)(?:\s*=|\(.*\)\s*[:{]| from .*\?raw)/.exec(
        node.text,
      )?.[1] ?? '',
    ) && !/^(it|test|describe)\(/.test(node.text);
  return [test, ...outer.filter(defines)].map(codeOf).join('\n');
}
