import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import csharp from 'highlight.js/lib/languages/csharp';
import css from 'highlight.js/lib/languages/css';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import javascript from 'highlight.js/lib/languages/javascript';
import json from 'highlight.js/lib/languages/json';
import kotlin from 'highlight.js/lib/languages/kotlin';
import makefile from 'highlight.js/lib/languages/makefile';
import php from 'highlight.js/lib/languages/php';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import swift from 'highlight.js/lib/languages/swift';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import { createLowlight } from 'lowlight';
import type { Token } from './tokens.ts';

const GRAMMARS = {
  bash,
  c,
  cpp,
  csharp,
  css,
  dockerfile,
  go,
  ini,
  java,
  javascript,
  json,
  kotlin,
  makefile,
  php,
  python,
  ruby,
  rust,
  sql,
  swift,
  typescript,
  xml,
  yaml,
};

/** Grammars are regular expressions, and some take quadratic time on the long lines of generated code. */
const LONGEST_COLOURED_LINE = 500;

let lowlight: ReturnType<typeof createLowlight> | undefined;
type Node = ReturnType<NonNullable<typeof lowlight>['highlight']>['children'][number];

/** The tokens of each line. Grammars know their file endings as aliases, and other files stay plain. */
export function highlight(path: string, lines: string[]): Token[][] {
  lowlight ??= createLowlight(GRAMMARS);
  const language = /[^./]*$/.exec(path)![0].toLowerCase();
  if (!lowlight.registered(language) || lines.some(({ length }) => length > LONGEST_COLOURED_LINE)) {
    return lines.map((text) => [{ text }]);
  }
  // An excerpt can begin inside a block comment, whose words would otherwise be read as code.
  const opening = /^\s*\*(\s|\/|$)/.test(lines[0] ?? '') && lines.some((line) => line.includes('*/')) ? ['/*'] : [];
  const rows: Token[][] = [[]];
  const visit = (node: Node, className?: string): void => {
    if (node.type === 'element') {
      for (const child of node.children) visit(child, [node.properties.className].flat().join(' '));
    } else if (node.type === 'text') {
      for (const [index, text] of node.value.split('\n').entries()) {
        if (index) rows.push([]);
        if (text) rows.at(-1)!.push({ text, className });
      }
    }
  };
  for (const node of lowlight.highlight(language, [...opening, ...lines].join('\n')).children) visit(node);
  return rows.slice(opening.length);
}
