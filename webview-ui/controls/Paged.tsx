import { Fragment, type ReactNode, useEffect, useRef, useState } from 'react';
import { ROWS_PER_PAGE } from '../../src/task/panel/pages.ts';
import { grouped } from '../format.ts';
import { Button } from './Button.tsx';

/** How many pages of a long list to draw, and the control that draws another. `reach` is a row that must be drawn. */
export function usePages(total: number, reach = 0): { pages: number[]; more: ReactNode } {
  const [wanted, setWanted] = useState(1);
  const needed = Math.floor(reach / ROWS_PER_PAGE) + 1;
  if (needed > wanted) setWanted(needed);
  const left = total - wanted * ROWS_PER_PAGE;
  return {
    pages: Array.from({ length: Math.max(1, Math.min(wanted, Math.ceil(total / ROWS_PER_PAGE))) }, (_, page) => page),
    more: left > 0 && <More left={left} onWanted={() => setWanted((pages) => pages + 1)} />,
  };
}

export function Paged({
  total,
  reach,
  children,
}: {
  total: number;
  reach?: number;
  children: (page: number) => ReactNode;
}) {
  const { pages, more } = usePages(total, reach);
  return (
    <>
      {pages.map((page) => (
        <Fragment key={page}>{children(page)}</Fragment>
      ))}
      {more}
    </>
  );
}

function More({ left, onWanted }: { left: number; onWanted: () => void }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    // Only a list that scrolls by itself grows as it is scrolled. Any other would push away what is below it.
    if (!button.current!.closest('nav')) return undefined;
    // The first report comes before the rows above it have arrived, so only a later one is the person's scrolling.
    let reports = 0;
    const observer = new IntersectionObserver((entries) => {
      if (reports++ && entries.at(-1)?.isIntersecting) button.current?.click();
    });
    observer.observe(button.current!);
    return () => observer.disconnect();
  }, []);
  return (
    <p className="more">
      <Button look="link" ref={button} onClick={onWanted}>
        Show more ({grouped(left)} left)
      </Button>
    </p>
  );
}
