import type { TaskAction } from '../../src/task/panel/actions.ts';
import type { TaskSummary } from '../../src/task/panel/replies.ts';
import { count } from '../../src/record/text.ts';
import { Button, RequestButton } from '../controls/Button.tsx';
import { Menu } from '../controls/Menu.tsx';
import { send } from '../host.ts';
import { keep } from '../kept.ts';
import { useChoice } from './choice.ts';
import { useTask } from './shown-task.ts';

/** These only show something, so they stand apart from the decisions. */
const ASIDE: Partial<Record<TaskAction, string>> = { openChanges: 'diff-multiple', openTerminal: 'terminal' };
const NEVER_URGED: TaskAction[] = [
  'acceptUntested',
  'stop',
  'reject',
  'sendBack',
  'rollback',
  'undoRollback',
  'reopen',
  'reviewTurn',
];
const ICONS: Partial<Record<TaskAction, string>> = { stop: 'debug-stop', rollback: 'discard', undoRollback: 'redo' };

export function ActionBar() {
  const task = useTask();
  const { resultTree: tree, totals, needsKey } = task;
  const unchosen = [...(useChoice()?.unchosen ?? [])];
  const request = (action: TaskAction) => ({ type: 'act', action, tree }) as const;
  const open = (name: 'accept' | 'branch' | 'send-back') => () => keep({ dialog: { name, tree } });
  // A note goes in the box above. With every hunk left out there is nothing to accept, and the button says so.
  const offered = task.actions.filter(
    ({ action }) => action !== 'sendNote' && (action !== 'acceptUntested' || !unchosen.length),
  );
  const lacksAccept = unchosen.length > 0 && !offered.some(({ action }) => action === 'accept');
  const actions = lacksAccept ? [{ action: 'accept', label: '', seldom: false } as const, ...offered] : offered;
  if (!actions.length) return null;
  const decisions = actions.filter(({ action, seldom }) => !seldom && !ASIDE[action]);
  const urged = unchosen.length ? 'accept' : likeliest(task, decisions);
  const menu = actions
    .filter(({ seldom }) => seldom)
    .map(({ action, label }) => ({
      label,
      choose: action === 'acceptToBranch' ? open('branch') : () => send(request(action)),
    }));

  function decision({ action, label }: (typeof actions)[number]) {
    const look = action === urged ? 'primary' : 'secondary';
    if (action === 'accept' && unchosen.length) {
      const chosen = totals.hunks - unchosen.length;
      return (
        <RequestButton key="chosen" look={look} disabled={!chosen} request={request(action)}>
          Check and Accept {chosen} of {count(totals.hunks, 'Hunk')}
        </RequestButton>
      );
    }
    // The checklist is of the round in view, which may have no change.
    if ((action === 'accept' && (totals.files > 0 || task.kind !== 'fix')) || action === 'sendBack') {
      const words =
        action === 'accept'
          ? label.replace(/…?$/, '…')
          : totals.toSend && !task.audit
            ? `Send ${totals.toSend} Back…`
            : label;
      return (
        <Button
          key={action}
          look={look}
          aria-haspopup="dialog"
          onClick={open(action === 'accept' ? action : 'send-back')}
        >
          {words}
        </Button>
      );
    }
    return (
      <RequestButton
        key={action}
        look={look}
        icon={ICONS[action]}
        disabled={action === 'stop' && task.stopRequested}
        request={request(action)}
      >
        {label}
      </RequestButton>
    );
  }

  return (
    <div className="action-bar">
      <div className="row">
        {needsKey && (
          <RequestButton look="primary" request={{ type: 'set-key' }}>
            Set API Key…
          </RequestButton>
        )}
        {decisions.map(decision)}
      </div>
      <div className="row trailing">
        {actions.map(
          ({ action, label }) =>
            ASIDE[action] && (
              <Button key={action} look="icon" icon={ASIDE[action]} title={label} onClick={() => send(request(action))}>
                <span className="roomy">{label}</span>
              </Button>
            ),
        )}
        {menu.length > 0 && <Menu label="More Actions" items={menu} />}
      </div>
    </div>
  );
}

/** Accepting is urged only when the verdict is clear. Otherwise the likeliest step is the one that could make it so. */
function likeliest(
  { verdict, totals, needsKey, stale }: TaskSummary,
  decisions: TaskSummary['actions'],
): TaskAction | undefined {
  if (needsKey) return undefined;
  const offered = decisions.map(({ action }) => action);
  if (stale && offered.includes('recheck')) return 'recheck';
  if ((totals.toSend > 0 || verdict === 'blocked') && offered.includes('sendBack')) return 'sendBack';
  const passedOver = verdict === 'clear' ? NEVER_URGED : [...NEVER_URGED, 'accept'];
  return offered.find((action) => !passedOver.includes(action));
}
