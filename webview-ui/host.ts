import { createBirpc } from 'birpc';
import { createContext, useContext, useEffect, useRef, useState, useSyncExternalStore } from 'react';
import type {
  ExtensionFunctions,
  PageAnswer,
  PageFunctions,
  PanelQuery,
  PanelRequest,
  Shown,
} from '../src/task/panel/messages.ts';
import type { PanelReplies } from '../src/task/panel/replies.ts';

declare function acquireVsCodeApi(): {
  postMessage(message: object): void;
  getState(): unknown;
  setState(state: unknown): void;
};

export const vscode = acquireVsCodeApi();

const watchers = new Set<() => void>();
let shown: Shown | undefined;

const extension = createBirpc<ExtensionFunctions, PageFunctions>(
  {
    show(next) {
      shown = next;
      for (const watcher of watchers) watcher();
    },
  },
  {
    post: (message: object) => vscode.postMessage(message),
    on: (listener) =>
      window.addEventListener('message', ({ data, origin }) => origin === window.origin && listener(data)),
    // An answer may wait for the person.
    timeout: -1,
  },
);
void extension.ready();

export const call = (body: PanelQuery | PanelRequest) => extension.answer(body);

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
  const [reply, setReply] = useState<PageAnswer & { key?: string }>({});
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
