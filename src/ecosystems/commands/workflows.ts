import { posix } from 'node:path';
import * as z from 'zod';
import type { RepoPath } from '../../record/path.ts';
import type { FrozenTree } from '../../record/tree.ts';
import { pathsIn } from '../tree-files.ts';
import { type Step, stepsOf } from './steps.ts';

const WORKFLOW = /^\.github\/workflows\/[^/]+\.ya?ml$|^\.(gitlab-ci|travis)\.yml$/;
const MOST_WORKFLOWS = 30;
/** Jobs on another toolchain or system, or with another aim, say little of the command that the owner types. */
const UNUSUAL = /nightly|miri|sanitiz|fuzz|bench|wasm|windows|cross|downstream|e2e|integration|release|publish|deploy/i;

const Variables = z.record(z.string(), z.unknown()).catch({});
const Folder = z.object({ 'working-directory': z.string().optional() });
const Scope = z.object({ env: Variables, defaults: z.object({ run: Folder }).optional().catch(undefined) });
const Job = Scope.extend({
  steps: z.array(Folder.extend({ env: Variables, run: z.string().catch(''), uses: z.string().catch('') })).catch([]),
  script: z.union([z.string(), z.array(z.string())]).catch([]),
  variables: Variables,
});
const Workflow = Scope.extend({ jobs: Variables });

/** A command that the project's CI runs. It is only ever read, for how the tests are called. */
export interface Witness extends Step {
  folder: RepoPath;
}

export async function workflowSteps(tree: FrozenTree): Promise<Witness[]> {
  const paths = (await pathsIn(tree, WORKFLOW)).filter((path) => !UNUSUAL.test(path)).slice(0, MOST_WORKFLOWS);
  if (paths.length === 0) return [];
  const { load } = await import('js-yaml');
  const witnesses: Witness[] = [];
  for (const path of paths) {
    let document: Record<string, unknown>;
    try {
      document = Variables.parse(load((await tree.readText(path)) ?? ''));
    } catch {
      continue;
    }
    const workflow = Workflow.parse(document);
    const jobs = path.startsWith('.github/') ? workflow.jobs : { ...document, test: document.test ?? document };
    for (const [name, content] of Object.entries(jobs)) {
      const job = Job.safeParse(content).data;
      if (!job || UNUSUAL.test(name) || job.steps.some(({ uses }) => uses.endsWith('@nightly'))) continue;
      const usual = (job.defaults ?? workflow.defaults)?.run['working-directory'] ?? '.';
      const scripts = [job.script].flat().map((run) => ({ run, env: job.variables, 'working-directory': undefined }));
      for (const step of [...job.steps, ...scripts]) {
        const folder = step['working-directory'] ?? usual;
        witnesses.push(...witnessesOf(step.run, folder, { ...workflow.env, ...job.env, ...step.env }));
      }
    }
  }
  return witnesses;
}

function witnessesOf(script: string, start: string, env: Record<string, unknown>): Witness[] {
  const given = Object.entries(env).flatMap(([name, value]) => (typeof value === 'string' ? `${name}=${value}` : []));
  let folder = start;
  return stepsOf(script.replace(/\$\{\{.*?\}\}/g, '$$EXPRESSION')).map((step) => {
    const [program, operand] = step.words.map(({ value }) => value);
    if (program === 'cd' && operand) folder = posix.join(folder, operand);
    if (program === 'export' && operand) given.push(operand);
    return {
      ...step,
      assignments: [...given, ...step.assignments],
      folder: posix.join(folder, '.').replace(/\/$/, ''),
    };
  });
}
