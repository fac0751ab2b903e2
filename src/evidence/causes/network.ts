/** Finds the hosts that tests call and say nothing of, as when they start an installer and drop its output. */
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import type { Cause } from '../../record/remedy.ts';
import { splitLines } from '../../record/text.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { blockAt } from '../cite/test-source.ts';
import type { Test } from '../observation.ts';
import type { CheckRunner } from '../run/check-runner.ts';
import type { CheckRuns } from '../run/check-runs.ts';
import { DEFAULT_TIMEOUT_SECONDS, observeOn, storeRun } from '../run/run.ts';
import { TestSources } from './find-causes.ts';
import { withDefinitions } from './skip-condition.ts';

const MOST_TESTS = 20;
const MOST_HOSTS = 5;
const PATIENCE_SECONDS = 60;
const STARTS_PROGRAM = /\b(exec|spawn)\w*|\$`/;
/** Only a command that may reach some host is told of the proxy. No host has this name. */
const NO_HOST = 'countersign.invalid';

const likely = (host: string, why: string): Cause => ({
  text: `${why} ${host}, which the sandbox keeps them from. That is the likely cause.`,
  remedy: { kind: 'host', host },
});

/**
 * For failures on the base that nothing explains. `failed` is empty where the command itself fails. They run once more
 * behind the proxy, which refuses every host and records it.
 */
export async function networkCauses(
  { check, trees }: CheckRuns,
  failed: Test[],
  runner: CheckRunner,
): Promise<{ causes: Cause[]; evidence: string[] }> {
  const { context } = runner;
  const tests = failed.slice(0, MOST_TESTS);
  const downloads = (await downloadsIn(tests, trees.base)).filter((host) => !context.hosts.includes(host));
  if (downloads.length > 0)
    return { causes: downloads.map((host) => likely(host, 'The failing tests install packages from')), evidence: [] };
  // Their first run was behind the proxy already.
  if (context.hosts.length > 0) return { causes: [], evidence: [] };

  const request = {
    ...((await runner.narrowed('base', { tests })) ?? runner.request('base')),
    where: 'on the base, to see which hosts it calls',
    again: true,
    timeoutSeconds: Math.min(PATIENCE_SECONDS, check.timeout ?? DEFAULT_TIMEOUT_SECONDS),
  };
  const run = await observeOn(check, request, { ...context, hosts: [NO_HOST] });
  const hosts = run.hostsRefused.filter((host) => !/^(127\.|localhost$|::1$)/.test(host)).slice(0, MOST_HOSTS);
  return {
    causes: hosts.map((host) => likely(host, 'The failing tests call')),
    evidence: hosts.length > 0 ? [(await storeRun(check, request, run, false, context)).evidence] : [],
  };
}

async function downloadsIn(tests: Test[], tree: FrozenTree): Promise<string[]> {
  const sources = new TestSources(tree);
  const hosts = new Set<string>();
  for (const test of tests) {
    const source = await sources.of(test);
    if (!source?.line) continue;
    const lines = splitLines(source.text);
    const { end } = blockAt(lines, source.line);
    const code = withDefinitions(lines.slice(source.line - 1, end).join('\n'), [
      lines,
      ...source.imported.map(splitLines),
    ]);
    // A command may be one string, or a list of its words.
    const words = code.replace(/^\s*(\/\/|#).*/gm, '').replace(/['"`,[\s]+/g, ' ');
    if (!STARTS_PROGRAM.test(code)) continue;
    for (const { failures } of ECOSYSTEMS) {
      if (failures?.unseenDownload?.[0].test(words)) hosts.add(failures.unseenDownload[1]);
    }
  }
  return [...hosts];
}
