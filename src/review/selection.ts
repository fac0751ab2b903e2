import { isHidden, judgeTool } from '../policy/judge.ts';
import type { Policy } from '../policy/policy.ts';
import { matchingRisks } from '../policy/risks.ts';
import type { Brief } from '../record/brief.ts';
import { type ChangedFile, type FileDiff, HIDDEN, type Omission } from '../record/change.ts';
import type { EventOf, LensChoice } from '../record/event.ts';
import { Failure } from '../record/failure.ts';
import { accountsOf, type Finding } from '../record/finding.ts';
import { displayPath } from '../record/path.ts';
import type { FrozenTree } from '../record/tree.ts';
import { STATIC_LENSES } from '../lenses/static.ts';
import { customLenses } from './model/custom.ts';
import { MODEL_LENSES, type ModelLens } from './model/lenses.ts';
import { TESTER } from '../record/independent-test.ts';

const modelFreeIds = () => ['checks', 'gaming', 'scope', ...STATIC_LENSES.map(({ id }) => id)];

/** The model lenses on offer: ours, and those in the tree that supplies the rules. */
export async function availableLenses(rules: FrozenTree, { lenses: asked }: Pick<Brief, 'lenses'>) {
  const builtIn = [
    ...modelFreeIds(),
    ...MODEL_LENSES.map(({ id }) => id),
    TESTER,
    'implementer',
    'challenger',
    'harness',
  ];
  const available = [...MODEL_LENSES, ...(await customLenses(rules, builtIn))];
  const ids = available.map(({ id }) => id);
  const unknown = asked.find((id) => !ids.includes(id) && !modelFreeIds().includes(id));
  if (unknown === undefined) return available;
  throw new Failure('usage', 'unknown-lens', `There is no lens "${unknown}". The model lenses are ${ids.join(', ')}.`);
}

export interface LensSelectionInput {
  diffs: FileDiff[];
  brief: Brief;
  policy: Policy;
  available: ModelLens[];
  /** Findings of earlier rounds that are still open. */
  open: Finding[];
}

/** Which lenses review a change, and what it must show. Plain code: no model has a say. */
export function chooseLenses(input: LensSelectionInput): EventOf<'lenses-chosen'> {
  const { diffs, brief, policy, available, open } = input;
  const risks = matchingRisks(
    policy,
    diffs.flatMap(({ path, oldPath }) => (oldPath ? [path, oldPath] : [path])),
  );
  const reasons = new Map(modelFreeIds().map((id) => [id, 'It needs no model, so every change gets it.']));
  const add = (id: string, why: string | undefined) => why && !reasons.has(id) && reasons.set(id, why);
  const addRisks = (builtIn: boolean) => {
    for (const { name, paths, lenses } of risks.filter((risk) => risk.builtIn === builtIn)) {
      for (const id of lenses)
        add(id, `${displayPath(paths[0]!)} is under the ${builtIn ? 'built-in' : "policy's"} risk "${name}".`);
    }
  };

  addRisks(false);
  for (const id of brief.lenses) add(id, 'You asked for it.');
  // Naming lenses replaces our own choice, but not the lead's.
  const exempt = diffs.flatMap((file) => exemption(file, policy));
  const readable = diffs.filter(({ path }) => !exempt.some((one) => one.path === path));
  for (const { id, custom, trigger } of available) if (custom || !brief.lenses.length) add(id, trigger(readable));
  if (!brief.lenses.length) addRisks(true);
  if (!brief.lenses.length && brief.securityQuestion)
    for (const id of ['data-flow', 'auth-crypto']) add(id, 'The brief asks a security question.');
  for (const finding of open) {
    const lenses = accountsOf(finding).filter(({ lens }) => available.some(({ id }) => id === lens));
    for (const { lens } of lenses) add(lens, `It raised ${finding.id}, which is still open.`);
  }

  const required = new Set(risks.filter(({ builtIn }) => !builtIn).flatMap(({ lenses }) => lenses));
  if (policy.checks.length) required.add('checks');
  const lenses = [...reasons].map(([id, why]): LensChoice => {
    const usesModel = !modelFreeIds().includes(id);
    return { id, usesModel, why, required: required.has(id), skipped: whySkipped(id, usesModel, input) };
  });
  const isListed = (id: string) => lenses.some((one) => one.id === id);
  const passedOver = (id: string, skipped: string) => ({ id, usesModel: true, why: skipped, required: false, skipped });
  if (brief.independentTest !== undefined) {
    const why = 'It tests the goal without seeing the change.';
    lenses.push({ id: TESTER, usesModel: true, why, required: false, skipped: whyNoTester(brief, policy) ?? null });
  }
  for (const { id, unneeded } of brief.noModel ? [] : available.filter((lens) => !isListed(lens.id)))
    lenses.push(passedOver(id, brief.lenses.length > 0 ? 'You named other lenses.' : unneeded));
  const requireProof = risks.filter((risk) => risk.requireProof).map(({ name }) => name);
  return { type: 'lenses-chosen', lenses, requireProof, exempt };
}

export function whyNoTester({ independentTest }: Brief, policy: Policy): string | undefined {
  if (!independentTest) return 'It was not asked for (--independent-test).';
  const { permission, rule } = judgeTool(policy, 'reviewer', 'reproduce');
  return permission === 'deny' ? `It cannot run a test, because of ${rule}.` : undefined;
}

function whySkipped(id: string, usesModel: boolean, { brief, available }: LensSelectionInput): string | null {
  if (id === 'checks' && brief.noChecks) return 'You chose to run no checks.';
  if (usesModel && !available.some((lens) => lens.id === id)) return `The base has no .countersign/lenses/${id}.md.`;
  return usesModel && brief.noModel ? 'This review uses no model.' : null;
}

function exemption({ path, oldPath, binary, additions, deletions }: ChangedFile, policy: Policy): Omission[] {
  if (isHidden(policy, path) || (oldPath && isHidden(policy, oldPath))) return [{ path, reason: HIDDEN }];
  if (binary) return [{ path, reason: 'binary' }];
  return additions + deletions ? [] : [{ path, reason: 'no text changed' }];
}
