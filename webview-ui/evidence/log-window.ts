import { useLayoutEffect, useRef, useState } from 'react';
import { LINES_PER_PAGE } from '../../src/task/panel/pages.ts';
import { useQuery } from '../host.ts';

/** The window slides when the person has scrolled to within this many pixels of its edge. */
const EDGE = 400;
/** Pixels above a line that is jumped to. The box may end below the panel, so the line stays near its top. */
const LEAD = 60;
const STEP = Math.floor(LINES_PER_PAGE / 3);

/** A line to bring into view. */
export type Goal = number | 'end';

const firstLineFor = (goal: Goal) => (goal === 'end' ? null : Math.max(1, goal - LINES_PER_PAGE / 2));

/** One page of a text of any length, which slides along the text as its box is scrolled. */
export function useLogWindow(id: string, opening: Goal) {
  const box = useRef<HTMLDivElement>(null);
  /** After a slide, `offset` is how far below the top of the box the line was, and must be again. */
  const [aim, setAim] = useState<{ firstLine: number | null; goal: Goal; offset?: number }>({
    firstLine: firstLineFor(opening),
    goal: opening,
  });
  const latest = useRef<{ goal: Goal; offset: number }>(undefined);
  const {
    value: page,
    error,
    behind,
  } = useQuery({ type: 'text', id, firstLine: aim.firstLine, count: LINES_PER_PAGE });

  useLayoutEffect(() => {
    const element = box.current;
    if (!element || behind) return;
    const { goal, offset = LEAD } = (aim.offset !== undefined && latest.current) || aim;
    const line = element.querySelector<HTMLElement>(`[data-line="${goal}"]`);
    element.scrollTop = line ? line.offsetTop - offset : element.scrollHeight;
  }, [aim, page, behind]);

  function onScroll(): void {
    const element = box.current;
    if (!element || !page) return;
    const { scrollTop, scrollHeight, clientHeight } = element;
    const top = [...element.querySelectorAll<HTMLElement>('.line')].find((line) => line.offsetTop >= scrollTop);
    if (!top) return;
    latest.current = { goal: Number(top.dataset.line), offset: top.offsetTop - scrollTop };
    if (behind) return;
    const later = page.lastLineOfAll - (page.firstLine + page.lines.length - 1);
    const step = scrollTop < EDGE ? -Math.min(STEP, page.firstLine - 1) : 0;
    const slide = step || (scrollHeight - scrollTop - clientHeight < EDGE ? Math.min(STEP, later) : 0);
    if (slide) setAim({ firstLine: page.firstLine + slide, ...latest.current });
  }

  return { box, page, error, behind, onScroll, goTo: (goal: Goal) => setAim({ firstLine: firstLineFor(goal), goal }) };
}
