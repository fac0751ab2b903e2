import type { SyntaxNode } from '../../../ecosystems/syntax/node.ts';
import { dataOf } from '../flow/tainted-value.ts';
import { type Reader, regexOf, regexUse } from '../flow/reader.ts';
import type { Source } from '../flow/sources.ts';
import { type Pattern, siteOf } from '../survey-record.ts';

const BY_THREAT: Source[] = ['remote', 'caller', 'command-line', 'unknown', 'environment'];

/** The regular expressions of a file, each where it is written and as it is run. */
export function findPatterns(reader: Reader): Pattern[] {
  const { program, names } = reader;
  const found = new Map<SyntaxNode, Pattern>();
  for (const call of program.calls) {
    const use = regexUse(reader, call);
    if (!use) continue;
    const earlier = found.get(use.node);
    // A property of an argument is a setting more often than a text that a stranger wrote.
    const sources = dataOf(reader.value(use.subject)).map(({ derived, source, origin }) =>
      derived || (source === 'caller' && origin.includes('.')) ? 'unknown' : source,
    );
    const input = BY_THREAT.find((source) => source === earlier?.input || sources.includes(source));
    // Of Python's ways to run one pattern, the one that adds no anchors is the slowest.
    const regex = earlier && earlier.source.length < use.regex.source.length ? earlier : use.regex;
    found.set(use.node, { source: regex.source, flags: regex.flags, at: siteOf(names, use.node), input });
  }
  const built = program.calls
    .filter(({ method }) => method === 'RegExp' || method === 'compile')
    .map(({ node }) => node);
  for (const node of [...program.regexes, ...built]) {
    const regex = found.has(node) ? undefined : regexOf(reader, node);
    if (regex) found.set(node, { ...regex, at: siteOf(names, node), input: undefined });
  }
  return [...found.values()].toSorted((a, b) => a.at.start - b.at.start);
}
