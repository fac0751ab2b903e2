import { useContext, useState } from 'react';
import type { Role } from '../../src/record/agent.ts';
import { type Budget, formatUsd, UNITS } from '../../src/record/budget.ts';
import { capitalise, dotted } from '../../src/task/views/text.ts';
import type { Permissions as Effective } from '../../src/record/permissions.ts';
import { Button, IconButton, RequestButton } from '../controls/Button.tsx';
import { Empty, Pending } from '../controls/Empty.tsx';
import { Sentences } from '../controls/Prose.tsx';
import { grouped, literal } from '../format.ts';
import { Revision, useQuery, useRequest } from '../host.ts';
import { Rulings } from './Ruling.tsx';
import { Trial } from './Trial.tsx';
import { Banner } from '../controls/Banner.tsx';
import { TURN_CAVEAT } from '../../src/record/turn.ts';

const SUBJECTS = [
  ['commands', 'Commands'],
  ['writes', 'Files it may change'],
  ['reads', 'Files it may read'],
  ['hosts', 'Network'],
  ['tools', 'Tools'],
] as const;

export function Permissions() {
  const [asked, setAsked] = useState(0);
  const reading = `${String(useContext(Revision))} ${asked}`;
  const [role, setRole] = useState<Role>('implementer');
  const { value, error } = useQuery({ type: 'permissions' }, reading);
  const tools = (
    <div className="row trailing">
      <RequestButton icon="go-to-file" request={{ type: 'open-policy' }}>
        {value && !value.files.length ? 'Create a Policy' : 'Open the Policy'}
      </RequestButton>
      <IconButton icon="refresh" label="Read the policy again" onClick={() => setAsked(asked + 1)} />
    </div>
  );
  if (error) {
    return (
      <Empty icon="warning" tone="warning" title="The permissions cannot be worked out" action={<div>{tools}</div>}>
        {error}
      </Empty>
    );
  }
  if (!value) return <Pending error={error} />;
  const rows = value.roles.find((one) => one.role === role)!;
  return (
    <div className="page spaced">
      <div className="row">
        <div className="switch" role="group" aria-label="Role">
          {value.roles.map((one) => (
            <Button key={one.role} aria-pressed={one.role === role} onClick={() => setRole(one.role)}>
              {capitalise(one.role)}
            </Button>
          ))}
        </div>
        {tools}
      </div>
      {value.unenforced.length > 0 && (
        <Banner icon="warning" tone="warning" title="Not enforced for the agent and models that you have set">
          <Sentences items={value.unenforced} />
        </Banner>
      )}
      <Trial role={role} reading={reading} />
      {SUBJECTS.map(([key, title]) => (
        <section key={key} className="stack tight">
          <h2>{title}</h2>
          <Rulings label={title} rows={rows[key]} />
        </section>
      ))}
      <p className="muted">{TURN_CAVEAT}</p>
      <Limits {...value} onForgotten={() => setAsked(asked + 1)} />
    </div>
  );
}

function Limits({
  files,
  sandbox,
  keptBudget,
  providers,
  outsideAgents,
  approvals,
  onForgotten,
}: Effective & { onForgotten: () => void }) {
  const limits = Object.entries(keptBudget).map(([key, limit]) =>
    key === 'usd' ? formatUsd(limit) : `${grouped(limit)} ${UNITS[key as keyof Budget]}`,
  );
  const { busy, run } = useRequest();
  return (
    <section className="stack tight">
      <h2>For every role</h2>
      <dl>
        <dt>Policy</dt>
        <dd>{literal(files.join(', ')) || 'No file, so the defaults apply'}</dd>
        <dt>Sandbox</dt>
        <dd>
          {dotted(
            sandbox.required ? 'Required' : 'Preferred',
            sandbox.sandboxed ? 'working on this machine' : `not working: ${sandbox.reason}`,
          )}
        </dd>
        <dt>Budget of a task</dt>
        <dd>{dotted(...limits)}</dd>
        <dt>Model providers</dt>
        <dd>{providers ? providers.join(', ') || 'None' : 'Any'}</dd>
        <dt>Outside agents</dt>
        <dd>
          {outsideAgents.length ? <Rulings label="Outside agents" rows={outsideAgents} /> : 'Any that a person names'}
        </dd>
        <dt>Always allowed by you</dt>
        <dd>
          <Sentences items={approvals.length ? approvals : ['Nothing']} />
          <Button look="link" busy={busy} onClick={() => void run({ type: 'forget-grants' }).then(onForgotten)}>
            Take Back…
          </Button>
        </dd>
      </dl>
    </section>
  );
}
