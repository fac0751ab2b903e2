import { isPlanQuestion } from '../../src/record/audit.ts';
import { capitalise } from '../../src/task/views/text.ts';
import type { Question } from '../../src/record/question.ts';
import { PlanCost } from '../audit/PlanCost.tsx';
import { Banner } from '../controls/Banner.tsx';
import { Button, Refusal } from '../controls/Button.tsx';
import { Field } from '../controls/Composer.tsx';
import { Prose } from '../controls/Prose.tsx';
import { literal } from '../format.ts';
import { useRequest } from '../host.ts';
import { useDraft } from '../kept.ts';

const KINDS: Record<Question['kind'], { title: string; field?: string }> = {
  approval: { title: 'asks for approval', field: 'Reason, if you deny it' },
  escalation: { title: 'needs your decision', field: 'Your reply, which the agent reads' },
  overlap: { title: 'found another task in the same scope' },
};

export function QuestionCard({ question }: { question: Question }) {
  const { id, kind, action, detail, rule, choices } = question;
  const [text, setText] = useDraft(`answer ${id}`);
  const { busy, error, run } = useRequest();
  const plan = isPlanQuestion(question);
  const { title, field } = plan ? { title: 'waits for you to approve the plan', field: undefined } : KINDS[kind];
  const asker = question.asker === 'harness' ? 'Countersign' : capitalise(question.asker);
  return (
    <Banner tone="warning" icon="question" title={`${asker} ${title}`}>
      {plan ? (
        <PlanCost />
      ) : kind === 'approval' ? (
        <pre className="boxed whole">{literal(action)}</pre>
      ) : (
        <Prose text={action} />
      )}
      {detail && (
        <pre className="boxed" tabIndex={0} role="group" aria-label="In full">
          {literal(detail)}
        </pre>
      )}
      <Prose text={kind === 'approval' && !plan ? `Rule: ${rule}` : capitalise(rule)} muted />
      {field && <Field aria-label={field} placeholder={field} value={text} onText={setText} />}
      <div className="row">
        {choices.map(({ choice, label }, index) => (
          <Button
            key={choice}
            look={index ? 'secondary' : 'primary'}
            disabled={busy}
            onClick={() =>
              void run({ type: 'answer', question: id, answer: { choice, text } }).then((done) => done && setText(''))
            }
          >
            {label}
          </Button>
        ))}
      </div>
      <Refusal message={error} />
    </Banner>
  );
}
