import { useMemo, useState } from 'react';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { ansiTokens } from '../code/ansi.ts';
import { Line } from '../code/Line.tsx';
import { useLinks } from '../code/places.ts';
import { overlay, type Span } from '../code/tokens.ts';
import { IconButton } from '../controls/Button.tsx';
import { Pending } from '../controls/Empty.tsx';
import { grouped, literal } from '../format.ts';
import { type Cited, isCited } from './cited.ts';
import { useLogWindow } from './log-window.ts';
import { type Found, LogSearch } from './LogSearch.tsx';

/** A text this short is all in view. */
const FEWEST_SEARCHED_LINES = 12;

/** A stored text of any length, opened at the cited lines. With none cited, a log opens at its end. */
export function Log({ evidence, cited }: { evidence: StoredEvidence; cited: Cited[] }) {
  const { id, kind, title } = evidence;
  const opening = cited[0]?.start ?? (kind === 'log' ? 'end' : 1);
  const { box, page, error, behind, onScroll, goTo } = useLogWindow(id, opening);
  const [found, setFound] = useState<Found>();
  const tokens = useMemo(() => ansiTokens(page?.lines ?? []), [page]);
  const texts = useMemo(() => tokens.map((row) => row.map(({ text }) => text).join('')), [tokens]);
  const linksIn = useLinks(texts, evidence.round, id);
  const total = page?.lastLineOfAll ?? 0;
  const onFound = (next: Found | undefined) => {
    setFound(next);
    if (next) goTo(next.line);
  };
  return (
    <>
      {(evidence.kind === 'log' || total > FEWEST_SEARCHED_LINES) && (
        <div className="row log-tools">
          {evidence.kind === 'log' && <pre className="command">$ {literal(evidence.command)}</pre>}
          {total > FEWEST_SEARCHED_LINES && (
            <div className="row trailing">
              <LogSearch id={id} from={opening === 'end' ? 1 : opening} onFound={onFound} />
              <span className="row tight">
                {cited[0] && <IconButton icon="target" label="Go to the cited lines" onClick={() => goTo(opening)} />}
                <IconButton icon="fold-up" label="Go to the start" onClick={() => goTo(1)} />
                <IconButton
                  icon="fold-down"
                  label={`Go to the end, line ${grouped(total)}`}
                  onClick={() => goTo('end')}
                />
              </span>
            </div>
          )}
        </div>
      )}
      {!page && <Pending error={error} />}
      {page && !total && <p className="card-body muted">It is empty.</p>}
      {page && total > 0 && (
        <div
          className="lines bounded log"
          ref={box}
          tabIndex={0}
          role="group"
          aria-label={literal(title)}
          aria-busy={behind}
          onScroll={onScroll}
        >
          {tokens.map((row, index) => {
            const number = page.firstLine + index;
            const linked = linksIn(texts[index]!).reduce(
              (all, { span, open }) => overlay(all, [span], 'link', open),
              row,
            );
            const marked = found ? overlay(linked, matchesIn(texts[index]!, found.text), 'match') : linked;
            return (
              <Line
                key={number}
                numbers={[number]}
                tokens={marked}
                lit={isCited(cited, number)}
                found={number === found?.line}
              />
            );
          })}
        </div>
      )}
    </>
  );
}

function matchesIn(line: string, sought: string): Span[] {
  const pattern = new RegExp(sought.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi');
  return [...line.matchAll(pattern)].map(({ index, 0: { length } }) => [index, index + length]);
}
