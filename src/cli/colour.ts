import { styleText } from 'node:util';

type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'bold';

/** Adds colour to text that is already inert. It only repeats what the words say. */
export type Paint = (text: string) => string;

export function wantsColour(): boolean {
  const { NO_COLOR, TERM } = process.env;
  return process.stdout.isTTY === true && !NO_COLOR && TERM !== 'dumb';
}

function painter(rules: [RegExp, Style][]): Paint {
  return (text) =>
    rules.reduce(
      (so, [pattern, style]) => so.replace(pattern, (found) => styleText(style, found, { validateStream: false })),
      text,
    );
}

export const paintTask = painter([
  [/^CLEAR(?= · )/m, 'green'],
  [/^BLOCKED(?= · )/m, 'red'],
  [/^INCOMPLETE(?= · )/m, 'yellow'],
  [/(?<=^ {2}f\d+ )HIGH/gm, 'red'],
  [/(?<=^ {2}f\d+ )MEDIUM/gm, 'yellow'],
  [/(?<=\n\n)\w.*(?=\n {2})/g, 'bold'],
]);

export const paintPatch = painter([
  [/^\+.*/gm, 'green'],
  [/^-.*/gm, 'red'],
  [/^@@.*/gm, 'cyan'],
  [/^diff .*/gm, 'bold'],
]);
