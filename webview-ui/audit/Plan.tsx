import type { PlanEdit } from '../../src/record/audit.ts';
import { literalScope } from '../../src/record/brief.ts';
import type { PlanGroup } from '../../src/task/panel/replies.ts';
import { displayPath } from '../../src/record/path.ts';
import { count } from '../../src/record/text.ts';
import { Badge } from '../controls/Badge.tsx';
import { Location, Refusal, RequestButton } from '../controls/Button.tsx';
import { Composer } from '../controls/Composer.tsx';
import { Pending } from '../controls/Empty.tsx';
import { Fold } from '../controls/Fold.tsx';
import { Paged } from '../controls/Paged.tsx';
import { Prose, Sentences } from '../controls/Prose.tsx';
import { useLive, useRequest } from '../host.ts';
import { useTask } from '../task/shown-task.ts';

const MOST_EXPLORERS = 8;
const UNFOLDED_FILES = 8;

const editing = (edit: PlanEdit) => ({ type: 'edit-plan', edit }) as const;

/** What the button beside each file of a group does. */
interface FileEdit {
  verb: string;
  icon: string;
  edit: (pattern: string) => PlanEdit;
}

/** What each specialist of an audit will read, and why. It can be edited until it is approved. */
export function Plan() {
  const { audit, readOnly } = useTask();
  const { value: plan, error } = useLive({ type: 'plan' });
  if (!plan) return <Pending error={error} />;
  const editable = Boolean(audit?.plan?.open) && !readOnly;
  const first = plan.proposals[0]!.lens;
  const skip = (pattern: string) => ({ skip: [pattern] });
  const add = (lens: string) => (pattern: string) => ({ add: [{ lens, pattern }] });
  const remove = (lens: string) => (pattern: string) => ({ remove: [{ lens, pattern }] });
  const offer = (way: FileEdit) => (editable ? way : undefined);
  return (
    <div className="page spaced">
      <dl>
        {plan.earlier && (
          <>
            <dt>Builds on</dt>
            <dd>
              Audit {plan.earlier.task}, since which {count(plan.earlier.changed, 'file')} changed
            </dd>
          </>
        )}
        <dt>Coverage lane</dt>
        <dd>
          {count(plan.files, 'file')}, each with one owner, shared among {count(plan.shares, 'agent')}
        </dd>
        <dt>Exploring lane</dt>
        <dd>
          {editable ? <Explorers amount={plan.explorers} /> : count(plan.explorers, 'agent')}
          {plan.explorers > 0 && ` with at most ${Math.round(plan.exploringShare * 100)}% of the budget`}
        </dd>
        <dt>Arbiter</dt>
        <dd>
          <Fold title={`${plan.arbiter.model}, by fixed criteria`}>
            <Sentences items={plan.arbiter.criteria} />
          </Fold>
        </dd>
      </dl>
      {plan.proposals.map(({ lens, reads }) => (
        <section key={lens} className="card" aria-label={lens}>
          <div className="row card-head padded">
            <h2>{lens}</h2>
            {editable && plan.proposals.length > 1 && (
              <RequestButton look="link" aria-label={`Leave out ${lens}`} request={editing({ drop: [lens] })}>
                Leave out
              </RequestButton>
            )}
          </div>
          <div className="card-body stack" tabIndex={-1}>
            {reads.map((read) => (
              <div key={read.name}>
                <div className="row">
                  <Prose text={read.why} /> {read.from === 'policy' && <Badge>Required by the policy</Badge>}
                </div>
                <Files
                  group={read}
                  way={
                    read.from === 'policy' ? undefined : offer({ verb: 'Remove', icon: 'close', edit: remove(lens) })
                  }
                />
              </div>
            ))}
            {!reads.length && <p className="muted">It proposes no file.</p>}
            {lens === first && plan.rest.total > 0 && (
              <div>
                <p>Nobody proposed these, so they fall to {first}.</p>
                <Files group={plan.rest} way={offer({ verb: 'Skip', icon: 'close', edit: skip })} />
              </div>
            )}
            {editable && (
              <Composer
                draft={`add ${lens}`}
                label={`More for ${lens} to read, as a pattern`}
                ways={[{ label: 'Add', request: (text) => editing(add(lens)(text.trim())) }]}
              />
            )}
          </div>
        </section>
      ))}
      {(editable || plan.skipped.total > 0) && (
        <section className="stack tight" tabIndex={-1}>
          <h2>Skipped, and so not covered</h2>
          {plan.skipped.total > 0 && (
            <Files
              group={plan.skipped}
              way={offer({ verb: 'Put back', icon: 'discard', edit: (pattern) => ({ restore: [pattern] }) })}
            />
          )}
          {editable && (
            <Composer
              draft="skip"
              label="Files that nobody is to read, as a pattern"
              ways={[{ label: 'Skip', request: (text) => editing(skip(text.trim())) }]}
            />
          )}
        </section>
      )}
    </div>
  );
}

function Explorers({ amount }: { amount: number }) {
  const { error, run } = useRequest();
  return (
    <>
      <select
        aria-label="Exploring agents"
        value={amount}
        onChange={({ target }) => void run(editing({ explorers: Number(target.value) }))}
      >
        {Array.from({ length: MOST_EXPLORERS + 1 }, (_, agents) => (
          <option key={agents} value={agents}>
            {count(agents, 'agent')}
          </option>
        ))}
      </select>
      <Refusal message={error} />
    </>
  );
}

function Files({ group: { name, total }, way }: { group: PlanGroup; way: FileEdit | undefined }) {
  const list = (
    <div className="row files">
      <Paged total={total}>{(page) => <Page group={name} page={page} way={way} />}</Paged>
    </div>
  );
  return total > UNFOLDED_FILES ? <Fold title={count(total, 'file')}>{list}</Fold> : list;
}

function Page({ group, page, way }: { group: string; page: number; way: FileEdit | undefined }) {
  const { round } = useTask();
  return useLive({ type: 'planned-files', group, page }).value?.map((path) => (
    <span key={path} className="chip">
      <Location round={round} path={path} />
      {way && (
        <RequestButton
          look="icon"
          icon={way.icon}
          title={way.verb}
          aria-label={`${way.verb} ${displayPath(path)}`}
          request={editing(way.edit(literalScope(path)))}
        />
      )}
    </span>
  ));
}
