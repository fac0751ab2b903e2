const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 120;
const ERASE = '\r\x1b[K';

let text: (() => string) | undefined;
let timer: NodeJS.Timeout | undefined;
let drawn = false;
let frame = 0;

/** Call it before writing anything else to the terminal. The next frame draws the line again. */
export function eraseStatus(): void {
  if (drawn) process.stderr.write(ERASE);
  drawn = false;
}

function draw(): void {
  frame = (frame + 1) % FRAMES.length;
  // A line that wraps cannot be erased.
  const room = (process.stderr.columns || 80) - 1;
  process.stderr.write(ERASE + `${FRAMES[frame]} ${text!()}`.slice(0, room));
  drawn = true;
}

/** Keeps one line of our own words up to date at the foot of a terminal, and does nothing elsewhere. Undefined ends it. */
export function showStatus(words: (() => string) | undefined): void {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return;
  text = words;
  if (words) return void (timer ??= setInterval(draw, FRAME_MS).unref());
  clearInterval(timer);
  timer = undefined;
  eraseStatus();
}
