import { useState } from 'react';
import type { Role } from '../../src/record/agent.ts';
import { Banner } from '../controls/Banner.tsx';
import { Button, Refusal } from '../controls/Button.tsx';
import { Field } from '../controls/Composer.tsx';
import { Prose } from '../controls/Prose.tsx';
import { literal } from '../format.ts';
import { useQuery } from '../host.ts';
import { useDraft } from '../kept.ts';
import { RULINGS, Rulings } from './Ruling.tsx';

const ACTS = {
  run: { label: 'Run', example: 'npm test && git push' },
  write: { label: 'Write', example: 'src/auth/login.ts' },
  read: { label: 'Read', example: '.env' },
  reach: { label: 'Reach', example: 'example.com' },
};
type Act = keyof typeof ACTS;

/** What would become of a command, a path or a host under the saved policy. */
export function Trial({ role, reading }: { role: Role; reading: string }) {
  const [typed, setTyped] = useDraft('trial');
  const [act, setAct] = useState<Act>('run');
  const [tried, setTried] = useState<{ act: Act; subject: string }>();
  const { value, error, behind } = useQuery(tried && { type: 'ruling', role, ...tried }, reading);
  const submit = () => typed.trim() && setTried({ act, subject: typed.trim() });
  return (
    <section className="stack tight">
      <h2>
        <label htmlFor="trial">Try a command, a path or a host</label>
      </h2>
      <div className="composer">
        <select aria-label="What to try" value={act} onChange={({ target }) => setAct(target.value as Act)}>
          {Object.entries(ACTS).map(([key, { label }]) => (
            <option key={key} value={key}>
              {label}
            </option>
          ))}
        </select>
        <Field
          id="trial"
          className="code"
          spellCheck={false}
          placeholder={ACTS[act].example}
          value={typed}
          onText={setTyped}
          onSend={submit}
        />
        <Button busy={behind} disabled={!typed.trim()} onClick={submit}>
          Try
        </Button>
      </div>
      <div aria-live="polite" aria-busy={behind}>
        <Refusal message={error} />
        {!tried && <p className="muted">Nothing is run.</p>}
        {tried && value && !behind && (
          <Banner
            {...RULINGS[value.permission]}
            title={`${RULINGS[value.permission].title} for the ${role}: ${tried.act} ${literal(tried.subject)}`}
          >
            <Prose text={`Rule: ${value.rule}`} />
            {value.parts.length > 1 && (
              <Rulings label="Its parts" rows={value.parts.map((part) => ({ ...part, subject: part.text }))} />
            )}
          </Banner>
        )}
      </div>
    </section>
  );
}
