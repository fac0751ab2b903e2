import { caseMistake, checkPatterns, matcher } from '../../policy/patterns.ts';
import type { BriefInput } from '../../record/brief.ts';
import { Failure } from '../../record/failure.ts';
import { filesInScope } from '../../audit/map/map.ts';
import { frozenTree } from '../../workspace/trees.ts';
import { parseBrief } from '../rounds/brief.ts';
import type { RepositoryContext } from '../context.ts';
import { type Started, startRound } from '../rounds/run.ts';
import { todaysTrees } from '../rounds/first-round.ts';

const AUDIT_GOAL = 'Audit this code.';

export async function startAudit(repo: RepositoryContext, input: Partial<BriefInput>): Promise<Started> {
  const brief = parseBrief({ ...input, goal: input.goal?.trim() || AUDIT_GOAL });
  const { scope } = brief;
  checkPatterns(scope, 'The scope');
  async function trees() {
    const today = await todaysTrees(repo);
    const tree = frozenTree(repo.workspace, today.baseTree);
    // One mistyped pattern among several would leave a folder out unnoticed.
    for (const patterns of scope.length ? scope.map((one) => [one]) : [[]]) {
      if ((await filesInScope(tree, patterns)).length) continue;
      const paths = (await tree.files()).map(({ path }) => path);
      const cause = patterns.length
        ? (caseMistake(patterns[0]!, paths) ??
          `The scope "${patterns[0]}" matches no file. Write it from the repository root; ignored files are left out.`)
        : 'This repository has no files to audit.';
      throw new Failure('usage', 'empty-scope', cause);
    }
    const inScope = matcher(scope);
    return { ...today, leftOut: today.leftOut.filter(({ path }) => !scope.length || inScope(path)) };
  }
  return startRound(repo, { origin: 'start', brief, implement: false, trees }, 'audit');
}
