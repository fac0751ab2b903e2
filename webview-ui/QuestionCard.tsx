import { useState } from 'react';
import type { Question } from '../src/record/question.ts';
import { Banner, Button } from './controls.tsx';
import { capitalise, literal } from './format.ts';
import { send } from './host.ts';

const KINDS: Record<Question['kind'], { title: string; field?: string }> = {
  approval: { title: 'asks for approval', field: 'Reason, if you deny it' },
  escalation: { title: 'needs your decision', field: 'Your reply, which the agent reads' },
  overlap: { title: 'found another task in the same scope' },
};

export function QuestionCard({ question }: { question: Question }) {
  const [text, setText] = useState('');
  const { title, field } = KINDS[question.kind];
  const asker = question.asker === 'harness' ? 'Countersign' : capitalise(question.asker);
  return (
    <Banner tone="warning" icon="question" title={`${asker} ${title}`}>
      {question.kind === 'approval' ? (
        <pre>{literal(question.action)}</pre>
      ) : (
        <p className="prose">{question.action}</p>
      )}
      <p className="muted prose">{capitalise(question.rule)}</p>
      {field && (
        <input aria-label={field} placeholder={field} value={text} onChange={(event) => setText(event.target.value)} />
      )}
      <div className="row">
        {question.choices.map(({ choice, label }, index) => (
          <Button
            key={choice}
            look={index ? 'secondary' : 'primary'}
            onClick={() => send({ type: 'answer', question: question.id, answer: { choice, text } })}
          >
            {label}
          </Button>
        ))}
      </div>
    </Banner>
  );
}
