import type { ComponentProps } from 'react';
import type { PanelRequest } from '../../src/task/panel/messages.ts';
import { useRequest } from '../host.ts';
import { useDraft } from '../kept.ts';
import { Button, Refusal } from './Button.tsx';

interface FieldProps extends ComponentProps<'textarea'> {
  onText: (text: string) => void;
  onSend?: () => void;
}

/** It grows with its text. Enter sends, and Shift+Enter starts a line. */
export function Field({ onText, onSend, ...rest }: FieldProps) {
  return (
    <textarea
      rows={1}
      onChange={({ target }) => onText(target.value)}
      onKeyDown={(event) => {
        if (!onSend || event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
        event.preventDefault();
        onSend();
      }}
      {...rest}
    />
  );
}

interface ComposerProps {
  /** The name under which unsent words are kept. */
  draft: string;
  label: string;
  /** The first is what Enter does. */
  ways: { label: string; request: (text: string) => PanelRequest }[];
}

/** A field whose words are cleared only once the extension has taken them. */
export function Composer({ draft, label, ways }: ComposerProps) {
  const [text, setText] = useDraft(draft);
  const { busy, error, run } = useRequest();
  const submit = async (way: ComposerProps['ways'][number]) => {
    if (text.trim() && !busy && (await run(way.request(text)))) setText('');
  };
  return (
    <div className="composer" aria-busy={busy}>
      <Field
        aria-label={label}
        placeholder={label}
        value={text}
        readOnly={busy}
        onText={setText}
        onSend={() => void submit(ways[0]!)}
      />
      {ways.map((way, index) => (
        <Button
          key={way.label}
          busy={busy && index === ways.length - 1}
          disabled={busy || !text.trim()}
          onClick={() => void submit(way)}
        >
          {way.label}
        </Button>
      ))}
      <Refusal message={error} />
    </div>
  );
}
