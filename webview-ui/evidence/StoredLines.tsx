import { useLayoutEffect, useRef, useState } from 'react';
import type { DiffLine } from '../../src/record/change.ts';
import type { Evidence } from '../../src/record/evidence.ts';
import { PAGE_SIZE } from '../../src/record/panel.ts';
import { Button } from '../controls.tsx';
import { useQuery } from '../host.ts';
import { Line } from './Line.tsx';

export interface Cited {
  start: number;
  end: number;
}

const LINES_ABOVE_CITATION = 20;

/** One page of a stored text at a time, opened at the cited lines. */
export function StoredLines(props: {
  evidence: Evidence;
  cited: Cited[];
  kinds?: Map<number | null, DiffLine['kind']>;
}) {
  const { evidence, cited, kinds } = props;
  const top = evidence.kind === 'code' ? evidence.firstLine : 1;
  const [firstLine, setFirstLine] = useState(cited[0] ? Math.max(top, cited[0].start - LINES_ABOVE_CITATION) : null);
  const { value: page, error } = useQuery({ kind: 'evidence', id: evidence.id, firstLine, count: PAGE_SIZE });
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!box.current) return;
    const lit = box.current.querySelector<HTMLElement>('.lit');
    const atEnd = firstLine === null && evidence.kind === 'log';
    box.current.scrollTop = lit ? lit.offsetTop - 4 * lit.clientHeight : atEnd ? box.current.scrollHeight : 0;
  }, [page]);

  if (!page) return <p className="card-body muted">{error ?? 'Reading…'}</p>;
  if (!page.lines.length) return <p className="card-body muted">It is empty.</p>;
  const lastLine = page.firstLine + page.lines.length - 1;
  const [earlier, later] = [page.firstLine > top, lastLine < page.lastLineOfAll];
  const turn = (label: string, possible: boolean, line: number) => (
    <Button look="link" disabled={!possible} onClick={() => setFirstLine(Math.max(top, line))}>
      {label}
    </Button>
  );
  return (
    <>
      <div className="lines bounded" ref={box} tabIndex={0} role="group" aria-label={evidence.title}>
        {page.lines.map((text, index) => {
          const number = page.firstLine + index;
          const lit = cited.some(({ start, end }) => start <= number && number <= end);
          return <Line key={number} numbers={[number]} text={text} kind={kinds?.get(number)} lit={lit} />;
        })}
      </div>
      {(earlier || later) && (
        <div className="row pager">
          {turn('First', earlier, top)}
          {turn('Earlier', earlier, page.firstLine - PAGE_SIZE)}
          <span className="muted">
            Lines {page.firstLine}–{lastLine} of {page.lastLineOfAll}
          </span>
          {turn('Later', later, lastLine + 1)}
          {turn('Last', later, page.lastLineOfAll - PAGE_SIZE + 1)}
        </div>
      )}
    </>
  );
}
