import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { detectChecks } from '../../ecosystems/detect.ts';
import { listIgnored, readOnDefaultBranch } from '../../git/checkout.ts';
import { loadPolicy, type Policy, POLICY_PATH } from '../../policy/policy.ts';
import type { Brief } from '../../record/brief.ts';
import type { Check } from '../../record/check.ts';
import type { SandboxStatus } from '../../record/event.ts';
import { errnoOf, Failure } from '../../record/failure.ts';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { Grants } from './grants.ts';

const CUSTOM_LENS = /^\.countersign\/lenses\/([a-z][a-z0-9-]*)\.md$/;
/** `.countersign` itself is among the files only when it is a link. */
const MISNAMED = /^\.countersign(?:(?:[./]policy)?\.(?:json[c5]?|ya?ml|toml)(?:\.txt)?)?$/i;

/** A file that was meant as the policy, and is not read as one, must not leave the defaults in force unnoticed. */
async function requireNoStrayPolicy({ root }: Workspace, paths: RepoPath[]): Promise<void> {
  const stray = (message: string) => new Failure('usage', 'bad-policy', message);
  const misnamed = paths.find((path) => MISNAMED.test(path));
  if (misnamed) throw stray(`${misnamed} is not read as the policy. Make it a plain file named ${POLICY_PATH}.`);
  if (!existsSync(join(root, POLICY_PATH))) return;
  if ((await listIgnored(root)).some((path) => path === POLICY_PATH || path === '.countersign/'))
    throw stray(`Git ignores ${POLICY_PATH}, so no task would follow it. Run: git add -f ${POLICY_PATH}`);
}

/** The policy comes from the base tree, so a change cannot loosen its own review. */
export async function policyFor(workspace: Workspace, base: FrozenTree): Promise<Policy> {
  const userFile = join(workspace.home, 'policy.json');
  const [files, own, committed, user] = await Promise.all([
    base.files(),
    base.read(POLICY_PATH),
    readOnDefaultBranch(workspace.root, POLICY_PATH),
    readFile(userFile).catch((error: unknown) => (errnoOf(error) === 'ENOENT' ? undefined : Promise.reject(error))),
  ]);
  const paths = files.map(({ path }) => path).filter((path) => /^\.countersign/i.test(path));
  if (!own) await requireNoStrayPolicy(workspace, paths);
  return loadPolicy({
    customLenses: paths.flatMap((path) => CUSTOM_LENS.exec(path)?.[1] ?? []),
    repository: own && { name: POLICY_PATH, bytes: own },
    defaultBranch: committed && { name: `${POLICY_PATH} on ${committed.branch}`, bytes: committed.bytes },
    user: user && { name: userFile, bytes: user },
  });
}

/** The policy's checks, then those that the person typed. With neither, those that the base tree suggests. */
export async function checksFor(
  policy: Policy,
  { checks, noChecks }: Pick<Brief, 'checks' | 'noChecks'>,
  base: FrozenTree,
  checkout: string,
): Promise<Check[]> {
  if (noChecks) return [];
  const detected = policy.checks.length ? [] : await detectChecks(base, checkout);
  if (!checks.length) return [...policy.checks, ...detected];
  // A typed command that is also a detected one keeps what detection knows, such as its targeted form.
  const typed = [...new Set(checks)]
    .filter((run) => !policy.checks.some((check) => check.run === run))
    .map(
      (run, index) => detected.find((check) => check.run === run && !check.cwd) ?? { id: `check-${index + 1}`, run },
    );
  return [...policy.checks, ...typed];
}

/** The consent that the policy still needs, if any. */
export async function missingConsent(
  workspace: Workspace,
  policy: Policy,
  { sandboxed }: Pick<SandboxStatus, 'sandboxed'>,
): Promise<{ hash: string; widens: string[] } | null> {
  const widens = sandboxed ? policy.widens : policy.widensUnsandboxed;
  return widens.length && !(await new Grants(workspace, 'policies').has(policy.hash))
    ? { hash: policy.hash, widens }
    : null;
}
