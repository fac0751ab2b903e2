import { findNodeAtLocation, type ParseError, parseTree } from 'jsonc-parser';
import { SourceText } from '../ecosystems/syntax/node.ts';

interface PackageScripts {
  scripts: Map<string, { command: string; line: number }>;
  /** Where the JSON breaks, if it does. The scripts are then those that could still be read. */
  errorLine: number | undefined;
}

/** The scripts of a package.json. An empty text has none. */
export function readPackageScripts(text: string): PackageScripts {
  const errors: ParseError[] = [];
  const root = parseTree(text.replace(/^\uFEFF/, ' ') || '{}', errors);
  const file = new SourceText(text);
  // Of two sections with one name, npm reads the last.
  const section = root && findNodeAtLocation({ ...root, children: root.children?.toReversed() }, ['scripts']);
  const scripts = new Map(
    (section?.children ?? []).map(({ children: [key, value] = [], offset }) => [
      String(key?.value),
      { command: String(value?.value), line: file.lineAt(offset) },
    ]),
  );
  return { scripts, errorLine: errors[0] && file.lineAt(errors[0].offset) };
}
