import { useState } from 'react';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { type HunkMark, unrunText } from '../../src/task/views/hunks.ts';
import { Badge } from '../controls/Badge.tsx';
import { Button } from '../controls/Button.tsx';
import { EvidenceCard } from '../evidence/EvidenceCard.tsx';
import { literal } from '../format.ts';

/** What the tests show of one hunk. Each statement opens the run behind it. */
export function HunkTests({ mark, logs }: { mark: HunkMark; logs: StoredEvidence[] }) {
  const [shown, show] = useState<string>();
  const { label, tone, note, evidence, survivors } = mark;
  const opener = (ids: string[]) =>
    ids.length > 0 && (
      <Button
        look="link"
        aria-expanded={shown === ids.join()}
        onClick={() => show(shown === ids.join() ? undefined : ids.join())}
      >
        {ids.length > 1 ? 'Show the runs' : 'Show the run'}
      </Button>
    );
  return (
    <div className="stack tight hunk-tests">
      <p>
        <Badge tone={tone}>{label}</Badge> {literal(note)} {unrunText(mark)} {opener(evidence)}
      </p>
      {survivors.map(({ line, after, evidence: log }) => (
        <p key={log}>
          No test notices line {line} as <code>{literal(after)}</code> {opener([log])}
        </p>
      ))}
      {shown
        ?.split(',')
        .flatMap((id, index) =>
          logs.filter((log) => log.id === id).map((log) => <EvidenceCard key={id} evidence={log} folded={index > 0} />),
        )}
    </div>
  );
}
