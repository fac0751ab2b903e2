import { JS, NFA, Words } from 'refa';
import { TOKENS } from '../flow/sanitizers.ts';

export interface Regex {
  source: string;
  flags: string;
}

const MOST_STATES = 2000;
const MOST_CACHED = 2000;
const cache = new Map<string, string[]>();

/** The automaton for what a part of a pattern matches, without its assertions. Throws when it grows too large. */
export function automaton(parser: JS.Parser, element: JS.ParsableElement, assertions: 'ignore' | 'disable'): NFA {
  const { expression, maxCharacter } = parser.parseElement(element, {
    assertions,
    backreferences: 'disable',
    maxNodes: MOST_STATES,
  });
  return NFA.fromRegex(expression, { maxCharacter }, {}, new NFA.LimitedNodeFactory(MOST_STATES));
}

function tokensOf(regex: Regex, use: 'test' | 'replace'): string[] {
  // Long counted repeats only add states.
  const source = regex.source.replace(/\{(\d*),\d{2,}\}/g, '{$1,}');
  const parser = JS.Parser.fromLiteral({ source, flags: regex.flags });
  const nfa = automaton(parser, parser.ast.pattern, 'ignore');
  const matches = (text: string) => nfa.test(Words.fromStringToUTF16(text));
  const spells = (token: string) => {
    if (token === '..')
      return ['..', '../', '/..', '/../'].some(matches) || (matches('.') && regex.flags.includes('g'));
    // A pattern such as `\w+` matches these words without meaning them.
    const word = token.replace(':', '');
    return token.length === 1 ? matches(token) : source.includes(word) && [token, word, `.${word}.`].some(matches);
  };
  const named = TOKENS.filter((token) => token.length > 2 && spells(token));
  const anchored = /^\(*\^/.test(source) && /\$\)*$/.test(source);
  if (named.length > 0) return named;
  const sets = [...nfa.nodes()].flatMap((node) => [...node.out.values()]);
  const admits = (text: string) => Words.fromStringToUTF16(text).every((code) => sets.some((set) => set.has(code)));
  if (use === 'test' && anchored && (admits('a') || !spells('..'))) {
    // An allow-list: it stops whatever it cannot match anywhere.
    return TOKENS.filter((token) => token.length <= 2 && !admits(token));
  }
  if (matches('a') && matches('0')) return [];
  // Anchored, or replacing only the first match, a pattern leaves other occurrences of a character alone.
  const everywhere = !/^\(*\^|[^\\]\$\)*$/.test(source) && (use === 'test' || regex.flags.includes('g'));
  return TOKENS.filter((token) => (everywhere || token.length > 1) && spells(token));
}

/** The dangerous characters and words that a pattern keeps out, when input is tested against it or has it replaced. */
export function tokensStopped(regex: Regex, use: 'test' | 'replace'): string[] {
  const key = `${use}/${regex.flags}/${regex.source}`;
  let tokens = cache.get(key);
  if (!tokens) {
    try {
      tokens = tokensOf(regex, use);
    } catch {
      // A pattern that is invalid or too large to read is no evidence of a sanitizer.
      tokens = [];
    }
    if (cache.size >= MOST_CACHED) cache.clear();
    cache.set(key, tokens);
  }
  return tokens;
}
