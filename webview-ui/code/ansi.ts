import { type Color, createAnsiSequenceParser, createColorPalette, namedColors } from 'ansi-sequence-parser';
import type { CSSProperties } from 'react';
import type { Token } from './tokens.ts';

const palette = createColorPalette();
/** `hidden` is left out, so that a log cannot conceal its own text. */
const DECORATIONS = new Set(['bold', 'dim', 'italic', 'underline', 'strikethrough']);

/** The tokens of each line of a log. A colour lasts from line to line, as in a terminal. */
export function ansiTokens(lines: string[]): Token[][] {
  const parser = createAnsiSequenceParser();
  return lines.map((line) =>
    parser.parse(line).map(({ value, foreground, background, decorations }) => {
      const colour = cssOf(background) ?? cssOf(foreground);
      const classes = [...decorations].filter((name) => DECORATIONS.has(name));
      return {
        // A progress bar redraws its line. Every state of it is shown, since the last could cover the others.
        text: value.replaceAll('\r', '\n'),
        className: [...classes, ...(colour ? [background ? 'ansi filled' : 'ansi'] : [])].join(' ') || undefined,
        style: colour ? ({ '--ansi': colour } as CSSProperties) : undefined,
      };
    }),
  );
}

function cssOf(colour: Color | null): string | undefined {
  if (!colour) return undefined;
  const name = colour.type === 'named' ? colour.name : colour.type === 'table' ? namedColors[colour.index] : undefined;
  if (name) return `var(--vscode-terminal-ansi${name.charAt(0).toUpperCase()}${name.slice(1)})`;
  const value: string | undefined = palette.value(colour);
  return value && /^#[\da-f]{6}$/i.test(value) ? value : undefined;
}
