import { memo } from 'react';
import type { DiffLine } from '../../src/record/change.ts';
import { diffTokens } from './diff-tokens.ts';
import { Line } from './Line.tsx';

export const HunkLines = memo(
  ({ path, lines, unrun }: { path: string; lines: DiffLine[]; unrun?: number[] | null }) => (
    <div className="lines">
      {diffTokens(path, lines).map((tokens, at) => {
        const { oldLine, newLine, kind } = lines[at]!;
        return (
          <Line
            key={at}
            numbers={[oldLine, newLine]}
            tokens={tokens}
            kind={kind}
            unrun={unrun?.includes(newLine ?? 0)}
          />
        );
      })}
    </div>
  ),
);
