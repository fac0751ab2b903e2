import { basename } from 'node:path';
import * as vscode from 'vscode';
import { count, shorten } from '../../record/text.ts';
import { HOST_TITLES, OPEN_TURNS } from '../../record/turn.ts';
import type { TaskView } from '../../task/panel/actions.ts';
import { dotted } from '../../task/views/text.ts';
import { icon, type Row, taskRow } from './rows.ts';
import type { UnfinishedTurn } from './task-list.ts';

const MOST_TURNS = 30;

/** It is named by its first prompt. `turns` has the newest first. */
export function conversationRow(
  turns: TaskView[],
  { several, isNewest }: { several: boolean; isNewest: boolean },
): Row {
  const { address, task, title } = turns.at(-1)!;
  const id = `conversation/${address.root}/${address.id}`;
  const facts = dotted(several && basename(address.root), HOST_TITLES[task.turn!.host], count(turns.length, 'turn'));
  const { Expanded, Collapsed } = vscode.TreeItemCollapsibleState;
  return {
    id,
    label: shorten(title, 22),
    description: facts,
    tooltip: `${title}\n${facts}`,
    iconPath: icon('comment-discussion'),
    contextValue: '<reviewConversation>',
    address: (turns.find((view) => view.task.actions.includes('review')) ?? turns[0]!).address,
    collapsibleState: isNewest ? Expanded : Collapsed,
    children: turns.slice(0, MOST_TURNS).map((view) => taskRow(view, false, id)),
  };
}

export function unfinishedRow({ root, host, conversation }: UnfinishedTurn, several: boolean): Row {
  return {
    id: `unfinished/${root}/${host}/${conversation}`,
    label: HOST_TITLES[host],
    description: dotted(several && basename(root), 'In a turn'),
    tooltip: 'It is checked when the agent stops. If you have interrupted it, record it now to roll it back.',
    iconPath: icon('hubot'),
    contextValue: '<endTurn>',
    address: { root, id: OPEN_TURNS },
  };
}
