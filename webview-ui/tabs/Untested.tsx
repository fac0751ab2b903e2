import { count } from '../../src/record/text.ts';
import { Button, Location } from '../controls/Button.tsx';
import { Fold } from '../controls/Fold.tsx';
import { literal } from '../format.ts';
import { useLive } from '../host.ts';
import { keep, useDraft } from '../kept.ts';
import { useChoice } from '../task/choice.ts';
import { offers, useTask } from '../task/shown-task.ts';

const MOST_UNFOLDED = 6;

/** The parts of the change that no test stands behind, and what can be done about them. */
export function Untested() {
  const task = useTask();
  const { round, resultTree: tree } = task;
  const choice = useChoice();
  const [note, setNote] = useDraft(`send-back ${tree}`);
  const { value } = useLive({ type: 'untested' });
  if (!value?.request) return null;
  const { places, total, unneeded, request } = value;
  const ticked = unneeded.filter((id) => !choice?.unchosen.has(id));
  const askForTests = () => {
    if (!note.includes(request)) setNote([note, request].filter(Boolean).join('\n\n'));
    keep({ dialog: { name: 'send-back', tree } });
  };
  return (
    <section className="stack tight" aria-label="What no test stands behind">
      <Fold title={`No test stands behind ${count(total, 'place')}`} open={total <= MOST_UNFOLDED}>
        {places.map(({ path, line, why }, index) => (
          <p key={index}>
            <Location round={round} path={path} line={line} /> <span className="muted">{literal(why)}</span>
          </p>
        ))}
        {total > places.length && <p className="muted">The other {total - places.length} are marked in their files.</p>}
      </Fold>
      <div className="row">
        {choice && unneeded.length > 0 && (
          <Button disabled={ticked.length === 0} onClick={() => choice.set(ticked, false)}>
            Untick What No Test Needs
          </Button>
        )}
        {offers(task, 'sendBack') && (
          <Button aria-haspopup="dialog" onClick={askForTests}>
            Ask for Tests…
          </Button>
        )}
      </div>
    </section>
  );
}
