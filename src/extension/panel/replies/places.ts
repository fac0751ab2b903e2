import type { Side } from '../../../record/change.ts';
import type { TaskQuery } from '../../../task/panel/messages.ts';
import type { PanelReplies } from '../../../task/panel/replies.ts';
import type { Task } from '../../../record/task.ts';
import type { Api } from '../../../api/client.ts';

const DEEPEST_PATH = 12;

/** A log names files by where its scratch was, so any ending of an absolute path may be the path in the repository. */
function readingsOf(name: string): string[] {
  const parts = name.replace(/^file:\/\//, '').split('/');
  if (parts.includes('..') || parts.includes('node_modules')) return [];
  if (parts[0]) return [parts.filter((part) => part !== '.').join('/')];
  return parts.map((_, start) => parts.slice(start).join('/')).slice(Math.max(1, parts.length - DEEPEST_PATH));
}

/**
 * The files of a round that a text's names stand for. A log's tree can be a mixture of the two sides, so its file
 * counts only on a side that has the same bytes, where its line numbers are right.
 */
export async function placesOf(api: Api, task: Task, query: TaskQuery & { type: 'places' }) {
  const round = [...task.earlierRounds, task].find((one) => one.round === query.round);
  const source = task.evidence.find(({ id }) => id === query.evidence)?.tree ?? round?.resultTree;
  const places: PanelReplies['places'] = [];
  if (!round || !source || task.cleanedUp) return places;

  const sideOf = async (path: string): Promise<Side | undefined> => {
    const bytes = await api.readFile({ tree: source, path });
    if (!bytes) return undefined;
    for (const side of ['result', 'base'] as const) {
      const tree = round[`${side}Tree`];
      const own = tree === source ? bytes : tree && (await api.readFile({ tree, path }));
      if (own && Buffer.compare(own, bytes) === 0) return side;
    }
    return undefined;
  };
  for (const name of query.names) {
    for (const path of readingsOf(name)) {
      const side = await sideOf(path);
      if (side && places.push({ name, path, side })) break;
    }
  }
  return places;
}
