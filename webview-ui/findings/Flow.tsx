import type { Citation } from '../../src/record/finding.ts';
import type { StoredEvidence } from '../../src/task/panel/replies.ts';
import { Words } from '../controls/Prose.tsx';
import { CitedEvidence } from '../evidence/EvidenceCard.tsx';

/** The way of the data from its source to its sink: each step in the lens's words, above its stored lines. */
export function Flow({ steps, evidence }: { steps: Citation[]; evidence: StoredEvidence[] }) {
  if (!steps.length) return null;
  return (
    <ol className="flow" aria-label="Steps from source to sink">
      {steps.map((citation, index) => (
        <li key={index} className="stack tight">
          <strong>
            <Words text={citation.step ?? ''} />
          </strong>
          <CitedEvidence citations={[citation]} evidence={evidence} />
        </li>
      ))}
    </ol>
  );
}
