import { type AST, RegExpParser, visitRegExpAST } from '@eslint-community/regexpp';
import { isDisjointWith, JS, NFA } from 'refa';
import { analyse } from 'scslre';
import { automaton, type Regex } from './language.ts';

/** A repeat that makes matching slow. `restart` is quadratic because the search begins again at each position. */
export interface Slowdown {
  growth: 'exponential' | 'polynomial' | 'restart';
  repeat: string;
}

/** The analysis is bounded by the size of the pattern and of its automata, so the result does not depend on load. */
const MOST_CHARACTERS = 3000;
const MOST_PAIRS = 5000;
const MOST_REPORTS = 24;
const MOST_ALTERNATIVES = 16;

function overlap(a: NFA, b: NFA): boolean {
  return !isDisjointWith(a, b, MOST_PAIRS);
}

function followedBy(first: NFA, second: NFA): NFA {
  const both = first.copy();
  both.append(second);
  return both;
}

function nonEmpty(nfa: NFA): NFA {
  nfa.withoutEmptyWord();
  return nfa;
}

/** Whether anything after an element can still fail. If nothing can, the engine never goes back into it. */
function canFailAfter(node: AST.Node): boolean {
  const { parent } = node;
  if (!parent || parent.type === 'Assertion') return false;
  const after = parent.type === 'Alternative' ? parent.elements.filter((element) => element.start >= node.end) : [];
  return after.some((element) => element.type !== 'Quantifier' || element.min > 0) || canFailAfter(parent);
}

/** Whether some text can be split into rounds of a repeat in two ways, which doubles the work with each round. */
function isAmbiguous(parser: JS.Parser, repeat: AST.Quantifier): boolean {
  let body: AST.Element = repeat.element;
  const isGroup = (element: AST.Element) => element.type === 'Group' || element.type === 'CapturingGroup';
  while (isGroup(body) && body.alternatives.length === 1 && body.alternatives[0]!.elements.length === 1) {
    body = body.alternatives[0]!.elements[0]!;
  }
  if (!isGroup(body) || body.alternatives.length > MOST_ALTERNATIVES) return false;
  const round = nonEmpty(automaton(parser, body, 'disable'));
  const rest = round.copy();
  rest.quantify(0, Infinity);
  if (overlap(round, followedBy(followedBy(round, round), rest))) return true;
  const ways = body.alternatives.map((way) => followedBy(nonEmpty(automaton(parser, way, 'disable')), rest));
  return ways.some((way, index) => ways.slice(0, index).some((other) => overlap(way, other)));
}

/** Whether a repeat can run over the text that leads up to it, as in `<a.*>`, so that each start scans to the end. */
function swallowsItsStart(parser: JS.Parser, repeat: AST.Quantifier): boolean {
  const before: AST.Element[] = [];
  for (let node: AST.Node = repeat; node.parent; node = node.parent) {
    const { start } = node;
    if (node.parent.type === 'Assertion') return false;
    if (node.parent.type === 'Alternative')
      before.unshift(...node.parent.elements.filter((other) => other.end <= start));
  }
  const loop = nonEmpty(automaton(parser, repeat, 'disable'));
  const lead = before.map((element) => automaton(parser, element, 'disable'));
  return overlap(loop, [...lead, loop].reduce(followedBy));
}

/** The repeats that make a pattern backtrack badly. Undefined when it is too large to analyse. */
export function slowdowns(regex: Regex): Slowdown[] | undefined {
  if (!/[*+]|,\}/.test(regex.source)) return [];
  if (regex.source.length > MOST_CHARACTERS) return undefined;
  let literal: AST.RegExpLiteral;
  try {
    const source = regex.source.replace(
      /\\[^]|[/\n\r]/g,
      (text) => ({ '/': '\\/', '\n': '\\n', '\r': '\\r' })[text] ?? text,
    );
    literal = new RegExpParser().parseLiteral(`/${source}/${regex.flags}`);
  } catch {
    // An invalid pattern throws before it matches anything.
    return [];
  }
  const sticky = literal.flags.sticky;
  const found = new Map<AST.Quantifier, Slowdown['growth']>();
  const note = (repeat: AST.Quantifier, growth: Slowdown['growth']) => {
    if (!found.has(repeat) || growth === 'exponential' || found.get(repeat) === 'restart') found.set(repeat, growth);
  };
  for (const report of analyse(literal, { maxReports: MOST_REPORTS, reportTypes: { Move: !sticky } }).reports) {
    const repeat = report.type === 'Trade' ? report.startQuant : report.quant;
    note(repeat, report.exponential ? 'exponential' : report.type === 'Move' ? 'restart' : 'polynomial');
  }
  // That library finds attacks that repeat one character. Automata find those that repeat a longer text.
  const parser = JS.Parser.fromAst(literal);
  visitRegExpAST(literal, {
    onQuantifierLeave(repeat) {
      if (repeat.max !== Infinity || !canFailAfter(repeat)) return;
      const known = [...found].some(
        ([inner, growth]) => growth === 'exponential' && inner.start >= repeat.start && inner.end <= repeat.end,
      );
      try {
        if (!known && isAmbiguous(parser, repeat)) note(repeat, 'exponential');
        else if (!sticky && !found.has(repeat) && swallowsItsStart(parser, repeat)) note(repeat, 'restart');
      } catch {
        // The automaton outgrew its bound, which leaves this repeat with the single-character verdict.
      }
    },
  });
  return [...found].map(([repeat, growth]) => ({ growth, repeat: repeat.raw }));
}
