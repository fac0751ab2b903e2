import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import TreeSitter from '@vscode/tree-sitter-wasm';
import type { Language } from './grammar.ts';
import { GRAMMARS } from './language.ts';
import { SourceText, SyntaxNode } from './node.ts';

const MOST_CHARACTERS = 1_500_000;
/** Readers of a tree recurse, and this keeps them well inside the stack. */
const MOST_DEPTH = 600;
/** Error recovery can take quadratic time. */
const MOST_MILLISECONDS = 20_000;

export interface Syntax {
  root: SyntaxNode;
  /** The outermost stretches that the grammar could not read. The rest of the tree is usable. */
  errors: SyntaxNode[];
}

/** Why a file has no tree, as a phrase for people. */
export interface Unparsed {
  reason: string;
}

let runtime: Promise<void> | undefined;
const parsers = new Map<Language, Promise<TreeSitter.Parser>>();
let lastLoad: Promise<unknown> = Promise.resolve();

async function loadParser(language: Language, assets: string): Promise<TreeSitter.Parser> {
  const folder = join(assets, 'grammars');
  // Read first, so that a missing folder is an ordinary error and not an abort inside the runtime.
  const grammar = await readFile(join(folder, `tree-sitter-${language}.wasm`));
  await (runtime ??= TreeSitter.Parser.init({ locateFile: (file) => join(folder, file) }));
  const loaded = await TreeSitter.Language.load(grammar);
  return new TreeSitter.Parser().setLanguage(loaded);
}

function parserFor(language: Language, assets: string): Promise<TreeSitter.Parser> {
  let parser = parsers.get(language);
  if (!parser) {
    // Grammars are linked into one shared module, and two that link at once see each other's unresolved symbols.
    parser = lastLoad.then(() => loadParser(language, assets));
    parsers.set(language, parser);
    lastLoad = parser.catch(() => parsers.delete(language));
  }
  return parser;
}

function copyTree(tree: TreeSitter.Tree, source: SourceText): Syntax | Unparsed {
  const { language } = tree;
  const damaged = tree.rootNode.hasError;
  const errors: SyntaxNode[] = [];
  const namedById: boolean[] = [];
  const cursor = tree.walk();
  let tooDeep = false;

  function copy(parent: SyntaxNode | undefined, depth: number): SyntaxNode {
    const id = cursor.nodeTypeId;
    const node = new SyntaxNode(source, parent, {
      type: language.types[id] ?? 'ERROR',
      named: (namedById[id] ??= cursor.nodeIsNamed),
      role: language.fields[cursor.currentFieldId] ?? undefined,
      start: cursor.startIndex,
      end: cursor.endIndex,
    });
    if (damaged && (node.type === 'ERROR' || cursor.nodeIsMissing) && !errors.at(-1)?.contains(node)) errors.push(node);
    tooDeep ||= depth > MOST_DEPTH;
    // Each step of the cursor crosses into WebAssembly, and most nodes are plainly leaves.
    const isLeaf = node.named ? node.type === 'identifier' : node.end - node.start <= 2;
    if (!tooDeep && !isLeaf && cursor.gotoFirstChild()) {
      const parts: SyntaxNode[] = [];
      do parts.push(copy(node, depth + 1));
      while (cursor.gotoNextSibling());
      cursor.gotoParent();
      node.parts = parts;
      node.children = parts.filter((part) => part.named && !part.isComment);
    }
    return node;
  }

  try {
    const root = copy(undefined, 0);
    if (tooDeep) return { reason: `its syntax is nested more than ${MOST_DEPTH} levels deep` };
    // A hidden token, such as a Python newline, can be missing without a node to show for it.
    return { root, errors: damaged && errors.length === 0 ? [root] : errors };
  } finally {
    cursor.delete();
  }
}

async function parseAs(text: string, language: Language, assets: string): Promise<Syntax | Unparsed> {
  const parser = await parserFor(language, assets);
  const deadline = performance.now() + MOST_MILLISECONDS;
  const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
  if (!tree) {
    parser.reset();
    return { reason: `parsing it took more than ${MOST_MILLISECONDS / 1000} seconds` };
  }
  try {
    return copyTree(tree, new SourceText(text));
  } finally {
    tree.delete();
  }
}

/** Loads the grammar from `assets` on first use. */
export async function parse(text: string, language: Language, assets: string): Promise<Syntax | Unparsed> {
  if (text.length > MOST_CHARACTERS) {
    return { reason: `it has more than ${MOST_CHARACTERS.toLocaleString('en')} characters` };
  }
  const parsed = await parseAs(text, language, assets);
  const fallback = GRAMMARS.find((grammar) => grammar.language === language)?.fallback;
  if (!fallback || 'reason' in parsed || parsed.errors.length === 0) return parsed;
  const second = await parseAs(text, fallback, assets);
  return 'root' in second && second.errors.length === 0 ? second : parsed;
}
