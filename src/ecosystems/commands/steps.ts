import { forEachChild, parse, type SyntaxNode } from 'unbash';
import { quote } from '../../record/text.ts';

export interface Word {
  /** As written. */
  text: string;
  /** Without its quotes. */
  value: string;
}

/** One simple command of a shell script. */
export interface Step {
  /** Such as `NAME=value`, as written. */
  assignments: string[];
  words: Word[];
  /** Where its words stand in the script. */
  start: number;
  end: number;
}

/** The simple commands of a script in order, without those that only compute another's argument. */
export function stepsOf(script: string): Step[] {
  const steps: Step[] = [];
  function visit(node: SyntaxNode): void {
    if (node.type !== 'Command') return forEachChild(node, visit);
    const parts = node.name ? [node.name, ...node.args] : [];
    steps.push({
      assignments: node.prefix
        .filter(({ type }) => type === 'Assignment')
        .map(({ pos, end }) => script.slice(pos, end)),
      words: parts.map((part) => {
        const text = script.slice(part.pos, part.end);
        return { text, value: part.type === 'Word' ? part.value : text };
      }),
      start: parts[0]?.pos ?? node.end,
      end: parts.at(-1)?.end ?? node.end,
    });
  }
  visit(parse(script));
  return steps;
}

/** Every word of a script, with those of the scripts that it quotes, as `concurrently "npm run lint"` does. */
export function wordsIn(script: string): string[] {
  return stepsOf(script).flatMap(({ words }) =>
    words.flatMap(({ text, value }) => (/\s/.test(value) && value !== text ? wordsIn(value) : value)),
  );
}

export const lineOf = ({ words }: Step) => words.map(({ value }) => value).join(' ');

/** One word of a command, quoted only if it has to be. */
export function shellWord(value: string): string {
  return /^[\w./:=,@+-]+$/.test(value) ? value : quote(value);
}

/** The options of a step that match, each as one word. One whose value is computed is left out. */
export function optionsOf({ words }: Pick<Step, 'words'>, flags: RegExp, valued = /^$/): string[] {
  return words.flatMap(({ value }, at) => {
    const name = value.replace(/=.*/s, '');
    const own = valued.test(name) && name === value ? [value, words[at + 1]?.value ?? '$'] : [value];
    if (!(flags.test(name) || valued.test(name)) || own.some((word) => /[$`{]/.test(word))) return [];
    return own.map(shellWord).join(' ');
  });
}

/** What every one of the lists holds. */
export function shared(lists: string[][]): string[] {
  return [...new Set(lists[0])].filter((item) => lists.every((list) => list.includes(item)));
}
