import { remedyText } from '../../src/record/local-setup.ts';
import { count } from '../../src/record/text.ts';
import { RequestButton } from '../controls/Button.tsx';
import { literal } from '../format.ts';
import { useTask } from './shown-task.ts';

/** What the person can do about tests that cannot pass here. */
export function Remedies() {
  const { remedies, unmarkedFailures, readOnly } = useTask();
  if (readOnly || (remedies.length === 0 && unmarkedFailures === 0)) return null;
  return (
    <div className="row remedies">
      {remedies.map((remedy) => (
        <RequestButton
          key={JSON.stringify(remedy)}
          icon="unlock"
          title="It is kept for this checkout, and the checks run again. They run the change's code."
          request={{ type: 'allow', remedies: [remedy] }}
        >
          Let checks {literal(remedyText(remedy))}
        </RequestButton>
      ))}
      {remedies.length > 1 && (
        <RequestButton request={{ type: 'allow', remedies }}>Allow all {remedies.length}</RequestButton>
      )}
      {unmarkedFailures > 0 && (
        <RequestButton
          {...(remedies.length > 0 ? { look: 'link' } : { icon: 'bookmark' })}
          request={{ type: 'mark-known' }}
        >
          {remedies.length > 0 ? 'Or mark' : 'Mark'} {count(unmarkedFailures, 'failure')} as known…
        </RequestButton>
      )}
    </div>
  );
}
