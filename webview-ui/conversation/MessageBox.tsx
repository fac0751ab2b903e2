import { type KeyboardEvent, useState } from 'react';
import { displayPath } from '../../src/record/path.ts';
import type { WayToSay } from '../../src/task/panel/ways-to-say.ts';
import { Button, Refusal } from '../controls/Button.tsx';
import { Field } from '../controls/Composer.tsx';
import { useQuery, useRequest } from '../host.ts';
import { draftOf, keep, keepDraft, useDraft } from '../kept.ts';
import { useTask } from '../task/shown-task.ts';

const NAME = 'message';
/** A mention that is being typed, at the end of the text before the cursor. */
const TYPING = /(?<=^|\s)@([^\s@:]*)$/;

export function addToMessage(words: string): void {
  keepDraft(NAME, `${draftOf(NAME).replace(/(?<=\S)$/, ' ')}${words} `);
  requestAnimationFrame(() => {
    const field = document.querySelector<HTMLTextAreaElement>(`#${NAME}`);
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  });
}

/** The one box of a task. Its words are cleared only once they have been taken. */
export function MessageBox() {
  const { saying, resultTree: tree, audit } = useTask();
  const [text, setText] = useDraft(NAME);
  const { busy, error, run } = useRequest();
  /** Where the cursor is while a file is being named. */
  const [cursor, setCursor] = useState<number>();
  const [active, setActive] = useState(0);
  const typed = cursor === undefined ? undefined : TYPING.exec(text.slice(0, cursor))?.[1];
  const files = useQuery(typed === undefined ? undefined : { type: 'mentions', text: typed }).value ?? [];
  if (!saying || audit) return null;

  async function say(way: WayToSay): Promise<void> {
    if (!text.trim() || busy || !(await run({ type: 'say', way, text, tree }))) return;
    setText('');
    keep({ tab: 'Conversation' });
  }
  function mention(path: string): void {
    setText(`${text.slice(0, cursor).replace(TYPING, () => `@${displayPath(path)} `)}${text.slice(cursor)}`);
    setCursor(undefined);
  }
  function chooseByKey(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (files.length === 0 || !(step || ['Enter', 'Tab', 'Escape'].includes(event.key))) return;
    event.preventDefault();
    event.stopPropagation();
    if (step) setActive((active + step + files.length) % files.length);
    else if (event.key === 'Escape') setCursor(undefined);
    else mention(files[active % files.length]!);
  }
  return (
    <div className="composer message-box" aria-busy={busy} onKeyDownCapture={chooseByKey}>
      {files.length > 0 && (
        <ul id="mentions" role="listbox" aria-label="Files to mention">
          {files.map((path, at) => (
            <li
              key={path}
              id={`mention-${at}`}
              role="option"
              aria-selected={at === active % files.length}
              onMouseDown={(event) => {
                event.preventDefault();
                mention(path);
              }}
            >
              {displayPath(path)}
            </li>
          ))}
        </ul>
      )}
      <Field
        id={NAME}
        aria-label={saying.prompt}
        aria-autocomplete="list"
        aria-activedescendant={files.length > 0 ? `mention-${active % files.length}` : undefined}
        aria-controls={files.length > 0 ? 'mentions' : undefined}
        placeholder={`${saying.prompt}. @ names a file`}
        value={text}
        readOnly={busy}
        onText={setText}
        onInput={({ currentTarget }) => {
          setCursor(currentTarget.selectionStart);
          setActive(0);
        }}
        onBlur={() => setCursor(undefined)}
        onSend={() => void say(saying.ways[0]!.way)}
      />
      {text.trim() &&
        saying.ways.map(({ way, label }) => (
          <Button key={way} disabled={busy} onClick={() => void say(way)}>
            {label}
          </Button>
        ))}
      <Refusal message={error} />
    </div>
  );
}
