import * as vscode from 'vscode';
import type { BriefInput } from '../../record/brief.ts';
import type { Check } from '../../record/check.ts';
import { askText, plain } from '../notify.ts';

type Details = Pick<BriefInput, 'checks' | 'noChecks' | 'scope'>;

interface Step extends vscode.QuickPickItem {
  step: 'start' | 'check' | 'scope';
}

/** Shows what will run and where, each changeable. Enter starts. Undefined if the person cancels. */
export async function confirmDetails(
  goal: string,
  found: { checks: Check[]; source: 'policy' | 'detected' },
  who: string,
): Promise<Details | undefined> {
  const planned = found.checks.map(({ run }) => run);
  const fixed = found.source === 'policy';
  let typed: string | undefined;
  let scope = '';
  for (;;) {
    const commands = typed === undefined ? planned : [...(fixed ? planned : []), ...(typed ? [typed] : [])];
    const origin = fixed ? 'from the policy' : typed === undefined ? 'detected' : 'yours';
    const items: Step[] = [
      { step: 'start', label: '$(play) Start', description: plain(who) },
      {
        step: 'check',
        label: '$(beaker) Test command',
        description: commands.length ? plain(`${commands.join(', ')} (${origin})`) : 'None, so nothing can be proven',
      },
      { step: 'scope', label: '$(target) Scope', description: plain(scope) || 'Any file that the policy allows' },
    ];
    const options = { title: 'Delegate a Fix (2/2)', placeHolder: goal, ignoreFocusOut: true };
    const step = (await vscode.window.showQuickPick(items, options))?.step;
    if (!step) return undefined;
    if (step === 'start') {
      return { checks: typed ? [typed] : [], noChecks: typed === '' && !fixed, scope: splitPatterns(scope) };
    }
    if (step === 'check') {
      const prompt = fixed
        ? "A command to run as well as the policy's checks."
        : 'It runs on fresh copies of the code before and after the change. Leave it empty to run none.';
      const value = typed ?? (fixed ? '' : planned[0]);
      typed = (await askText({ title: 'Test Command', prompt, value })) ?? typed;
    } else {
      const prompt = 'What may change, as gitignore patterns with commas between. Leave it empty for anything.';
      scope = (await askText({ title: 'Scope', prompt, value: scope, placeHolder: 'src/cart/**, test/**' })) ?? scope;
    }
  }
}

function splitPatterns(text: string): string[] {
  return text
    .split(',')
    .map((pattern) => pattern.trim())
    .filter(Boolean);
}
