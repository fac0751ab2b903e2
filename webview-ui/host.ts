import { useEffect, useState } from 'react';
import type {
  OverviewRequest,
  PanelMessage,
  PanelQuery,
  PanelReplies,
  PanelRequest,
  TaskAddress,
} from '../src/record/panel.ts';

/** What VS Code keeps for the panel while it is hidden, and across a reload. */
interface Kept {
  address?: TaskAddress;
  tab?: string;
  finding?: string;
  unchosen?: { tree: string | null; hunks: string[] };
}

declare function acquireVsCodeApi(): {
  postMessage(request: PanelRequest | OverviewRequest): void;
  getState(): Kept | undefined;
  setState(state: Kept): void;
};

const vscode = acquireVsCodeApi();
let lastTicket = 0;

export function send(request: PanelRequest | OverviewRequest): void {
  vscode.postMessage(request);
}

function listen(listener: (message: PanelMessage) => void): () => void {
  const receive = ({ data, origin }: MessageEvent<PanelMessage>) => {
    if (origin === window.origin) listener(data);
  };
  window.addEventListener('message', receive);
  return () => window.removeEventListener('message', receive);
}

function keep(more: Kept): void {
  vscode.setState({ ...vscode.getState(), ...more });
}

export function useKept<Key extends keyof Kept>(key: Key): [Kept[Key], (value: Kept[Key]) => void] {
  const [value, setValue] = useState(() => vscode.getState()?.[key]);
  const set = (next: Kept[Key]) => {
    keep({ [key]: next });
    setValue(next);
  };
  return [value, set];
}

type Shown = Extract<PanelMessage, { type: 'task' | 'overview' | 'unavailable' }>;

/** What the panel is to show. Undefined until the extension has answered. */
export function useShown(): Shown | undefined {
  const [shown, setShown] = useState<Shown>();
  useEffect(() => {
    const stop = listen((message) => {
      if (message.type === 'task') keep({ address: message.view.address });
      if (!('ticket' in message)) setShown(message);
    });
    send({ type: 'ready' });
    return stop;
  }, []);
  return shown;
}

/** The reply to a query. The previous reply stays until the next arrives, so that paging does not flicker. */
export function useQuery<Query extends PanelQuery>(query: Query | undefined) {
  const [reply, setReply] = useState<{ value?: PanelReplies[Query['kind']]; error?: string }>({});
  const key = JSON.stringify(query);
  useEffect(() => {
    if (!query) return undefined;
    const ticket = ++lastTicket;
    send({ type: 'query', ticket, query });
    return listen((message) => {
      if (!('ticket' in message) || message.ticket !== ticket) return;
      if (message.type === 'refusal') setReply({ error: message.message });
      else setReply({ value: message.value as PanelReplies[Query['kind']] });
    });
  }, [key]);
  return query ? reply : {};
}
