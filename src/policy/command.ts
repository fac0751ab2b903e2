import type { Role } from '../record/agent.ts';
import { shorten } from '../record/text.ts';
import { judgePath, judgeTool } from './judge.ts';
import { groupsOf, type Layer, listed, type Rules, type Ruling, statedDefault, strictest } from './layers.ts';
import { checkParts } from './shell/check-parts.ts';
import { type Part, partsOf } from './shell/parts.ts';
import { permits, restricts } from './shell/prefixes.ts';

export interface CommandRuling extends Ruling {
  parts: (Ruling & { text: string })[];
}

interface Case {
  role: Role;
  sandboxed: boolean;
  part: Part;
  /** The id of the check that the part belongs to. */
  check: string | undefined;
}

const SANDBOXED: Ruling = { permission: 'allow', rule: 'the default, which runs commands unasked in the sandbox' };
const UNSANDBOXED: Ruling = { permission: 'ask', rule: 'the default, which asks when there is no sandbox' };

function layerRuling(layer: Layer, { role, sandboxed, part, check }: Case): Ruling | undefined {
  const groups = groupsOf(layer, role, 'commands');
  const byDefault = statedDefault(groups) ?? (layer.complete ? (sandboxed ? SANDBOXED : UNSANDBOXED) : undefined);
  const unlisted: Ruling | undefined = check ? { permission: 'allow', rule: `the check "${check}"` } : byDefault;
  if (part.kind !== 'run') return unlisted;

  const allowed = listed(groups, 'allow', (rule) => rule.includes(' ') && permits(rule, part.words));
  const restricting = (certainty: 'yes' | 'maybe') => {
    const matches = (rule: string) => restricts(rule, part.words, { kin: !allowed }) === certainty;
    return listed(groups, 'deny', matches) ?? listed(groups, 'ask', matches);
  };
  const sure = restricting('yes');
  if (sure) return sure;
  const permitted =
    listed(groups, 'allow', (rule) => permits(rule, part.words)) ?? (part.covered ? undefined : unlisted);
  const unsure = check ? undefined : restricting('maybe');
  return strictest([
    unsure && { permission: 'ask', rule: `${unsure.rule}, which it may match once the shell expands it` },
    permitted,
  ]);
}

function partRuling(policy: Rules, subject: Case): Ruling | undefined {
  const { part, role, check } = subject;
  const rulings = policy.layers.map((layer) => layerRuling(layer, subject));
  if (part.kind === 'unparsed') {
    return strictest([
      { permission: 'ask', rule: `the rule that asks about what cannot be parsed (${part.reason})` },
      ...rulings,
    ]);
  }
  if (part.kind === 'read' && part.path !== null) return judgePath(policy, role, 'read', part.path);
  // A reviewer's command runs in a copy that is thrown away.
  if (part.kind === 'write' && part.path !== null && !check && role === 'implementer') {
    return strictest([...rulings, judgePath(policy, role, 'write', part.path)]);
  }
  return strictest(rulings);
}

/** Judges each part of a command line, and the role's tool for running commands. The strictest ruling decides. */
export function judgeCommand(
  policy: Rules,
  role: Role,
  command: string,
  { sandboxed }: { sandboxed: boolean },
): CommandRuling {
  const found = partsOf(command);
  const checks = checkParts(policy.checks, found);
  const parts = found.flatMap((part) => {
    const ruling = partRuling(policy, { role, sandboxed, part, check: checks.get(part) });
    return ruling ? [{ text: part.text, permission: ruling.permission, rule: ruling.rule }] : [];
  });
  const worst = strictest(parts);
  const naming = worst && worst.permission !== 'allow' && worst.text !== command.trim();
  const ruling = strictest([
    worst && {
      permission: worst.permission,
      rule: naming ? `${worst.rule}, for \`${shorten(worst.text, 120)}\`` : worst.rule,
    },
    judgeTool(policy, role, role === 'implementer' ? 'shell' : 'reproduce'),
  ])!;
  return { ...ruling, parts };
}
