import { createContext, useContext, useEffect, useRef, useState, useSyncExternalStore } from 'react';
import type { HostMessage, PageMessage, PanelQuery, PanelRequest, Shown } from '../src/task/panel/messages.ts';
import type { PanelReplies } from '../src/task/panel/replies.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: PageMessage): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export const vscode = acquireVsCodeApi();

type Answer = { value?: unknown; error?: string };

const waiting = new Map<number, (answer: Answer) => void>();
const watchers = new Set<() => void>();
// A reply to a page that has since been reloaded must match no ticket of this one.
let lastTicket = Date.now();
let shown: Shown | undefined;

window.addEventListener('message', ({ data, origin }: MessageEvent<HostMessage>) => {
  if (origin !== window.origin) return;
  if (data.type === 'reply' || data.type === 'refusal') {
    waiting.get(data.ticket)?.(data.type === 'reply' ? { value: data.value } : { error: data.message });
    waiting.delete(data.ticket);
  } else if (['task', 'lead', 'unavailable'].includes(data.type)) {
    shown = data;
    for (const watcher of watchers) watcher();
  }
});
vscode.postMessage({ type: 'ready' });

export function call(body: PanelQuery | PanelRequest): Promise<Answer> {
  const ticket = ++lastTicket;
  vscode.postMessage({ type: 'ticket', ticket, body });
  return new Promise((resolve) => waiting.set(ticket, resolve));
}

/** For a request whose failure the editor reports. */
export function send(request: PanelRequest): void {
  void call(request);
}

/** Sends one request at a time. `run` tells whether it was carried out. */
export function useRequest() {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  async function run(request: PanelRequest): Promise<boolean> {
    setState({ busy: true });
    const { error } = await call(request);
    setState({ busy: false, error });
    return error === undefined;
  }
  return { ...state, run };
}

function watch(watcher: () => void): () => void {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

/** What the page is to show. Undefined until the extension has answered. */
export function useShown(): Shown | undefined {
  return useSyncExternalStore(watch, () => shown);
}

export interface Reply<Value> {
  value?: Value;
  error?: string;
  /** The value answers an earlier query, and stands in so that nothing flickers. */
  behind: boolean;
}

/** The reply to a query, which is asked again when `revision` changes. */
export function useQuery<Query extends PanelQuery>(query: Query | undefined, revision?: unknown) {
  const key = JSON.stringify(query);
  const [reply, setReply] = useState<Answer & { key?: string }>({});
  const turns = useRef({ asked: 0, answered: 0 });
  useEffect(() => {
    if (!key) return;
    const turn = ++turns.current.asked;
    // A busy task asks faster than it is answered, so any reply newer than the last will do.
    void call(JSON.parse(key) as Query).then((answer) => {
      if (turn < turns.current.answered) return;
      turns.current.answered = turn;
      setReply({ ...answer, key });
    });
  }, [key, revision]);
  const { value, error } = key ? reply : {};
  return { value, error, behind: key !== undefined && reply.key !== key } as Reply<PanelReplies[Query['type']]>;
}

export const Revision = createContext<unknown>(0);

/** The reply to a query, kept up to date as the task goes on. */
export function useLive<Query extends PanelQuery>(query: Query | undefined) {
  return useQuery(query, useContext(Revision));
}
