import { useLayoutEffect, useMemo, useRef, useState } from 'react';
import type { DiffLine, FileDiff, Side } from '../../src/record/change.ts';
import type { EvidencePage } from '../../src/record/evidence.ts';
import { LINES_PER_PAGE } from '../../src/task/panel/pages.ts';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { diffTokens } from '../code/diff-tokens.ts';
import { Line } from '../code/Line.tsx';
import { Button } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { literal } from '../format.ts';
import { useQuery } from '../host.ts';
import { useTask } from '../task/shown-task.ts';
import { type Cited, isCited } from './cited.ts';

/** A rewrite can replace hundreds of lines, which would bury the few that are cited. */
const MOST_INTERLEAVED = 12;

/** Stored lines of a file, drawn as a diff where the change touched them. */
export function Code({
  evidence,
  cited,
}: {
  evidence: StoredEvidence & { kind: 'code' | 'reproduction' };
  cited: Cited[];
}) {
  const { resultTree: tree, cleanedUp, audit } = useTask();
  const { id, path, stale, title } = evidence;
  const [side, top] = evidence.kind === 'code' ? [evidence.side, evidence.firstLine] : (['result', 1] as const);
  const [firstLine, setFirstLine] = useState(top);
  const { value: page, error } = useQuery({ type: 'text', id, firstLine, count: LINES_PER_PAGE });
  const comparable = evidence.kind === 'code' && tree && !stale && !cleanedUp && !audit;
  const { value: diff, behind } = useQuery(comparable ? { type: 'diff', path, tree, since: false } : undefined);
  const lines = useMemo(() => (page ? interleaved(page, side, diff) : []), [page, side, diff]);
  const tokens = useMemo(() => diffTokens(path, lines), [path, lines]);
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const lit = box.current?.querySelector<HTMLElement>('.lit');
    box.current?.scrollTo({ top: lit ? lit.offsetTop - 0.6 * box.current.clientHeight : 0 });
  }, [lines]);

  if (!page) return <Pending error={error} />;
  const next = page.firstLine + page.lines.length;
  return (
    <>
      <div className="lines bounded" ref={box} tabIndex={0} role="group" aria-label={literal(title)} aria-busy={behind}>
        {lines.map((line, index) => {
          const number = numberOn(side, line);
          return (
            <Line
              key={index}
              numbers={[number]}
              tokens={tokens[index]!}
              kind={line.kind}
              lit={isCited(cited, number)}
            />
          );
        })}
      </div>
      {(page.firstLine > top || next <= page.lastLineOfAll) && (
        <div className="row pager">
          <Button look="link" disabled={page.firstLine <= top} onClick={() => setFirstLine(firstLine - LINES_PER_PAGE)}>
            Earlier
          </Button>
          <Button look="link" disabled={next > page.lastLineOfAll} onClick={() => setFirstLine(next)}>
            Later
          </Button>
        </div>
      )}
    </>
  );
}

const numberOn = (side: Side, line: DiffLine) => (side === 'base' ? line.oldLine : line.newLine);

/** The stored lines, and between them those that only the other side has. */
function interleaved(page: EvidencePage, side: Side, diff: FileDiff | null | undefined): DiffLine[] {
  const kinds = new Map<number, DiffLine['kind']>();
  /** By the number of the stored line that they follow. */
  const others = new Map<number, DiffLine[]>();
  for (const hunk of diff?.hunks ?? []) {
    let last = Math.max(0, (side === 'base' ? hunk.oldStart : hunk.newStart) - 1);
    for (const line of hunk.lines) {
      const number = numberOn(side, line);
      if (number !== null) kinds.set((last = number), line.kind);
      else if (others.has(last)) others.get(last)!.push(line);
      else others.set(last, [line]);
    }
  }
  const fitting = (number: number) => {
    const run = others.get(number) ?? [];
    // Half of an edit, at the excerpt's edge, would read as a plain removal or addition.
    const partner = side === 'base' ? number : number + 1;
    const outside = partner < page.firstLine || partner >= page.firstLine + page.lines.length;
    return run.length > MOST_INTERLEAVED || (outside && (kinds.get(partner) ?? 'context') !== 'context') ? [] : run;
  };
  const stored = page.lines.flatMap((text, index) => {
    const number = page.firstLine + index;
    const [oldLine, newLine] = side === 'base' ? [number, null] : [null, number];
    return [{ kind: kinds.get(number) ?? 'context', text, oldLine, newLine }, ...fitting(number)];
  });
  return [...(side === 'result' ? fitting(page.firstLine - 1) : []), ...stored];
}
