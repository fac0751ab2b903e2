import { folderOf } from '../ecosystems/command.ts';
import { narrow } from '../ecosystems/narrow.ts';
import { testChecksAmong, testFilesOf } from '../ecosystems/test-checks.ts';
import { allowedHosts } from '../policy/judge.ts';
import type { Brief } from '../record/brief.ts';
import type { Check } from '../record/check.ts';
import { briefText } from './brief-text.ts';
import { repositoryInstructions } from './instructions.ts';
import { projectMap } from './project-map.ts';
import { readableBy, type Session } from './session.ts';
import type { Workbench } from './workbench.ts';

const MOST_CHECKS = 12;

/** All that an implementer is told of its task. */
export async function openingOf(brief: Brief, notes: string[], workbench: Workbench, session: Session) {
  const hosts = allowedHosts(session.policy, 'implementer');
  const mayRead = readableBy('implementer', session);
  return [
    briefText(brief),
    ...(await projectMap(workbench.base, brief.goal, mayRead)),
    await checksText(workbench, brief),
    ...(hosts.length ? [`Commands can reach: ${hosts.join(', ')}`] : []),
    ...notes,
    ...(await repositoryInstructions(workbench.base, mayRead)),
  ].join('\n\n');
}

async function checksText({ checks, baseline, base }: Workbench, { agent }: Brief): Promise<string> {
  if (checks.length === 0) return 'The harness knows no checks for this project.';
  const testing = await testChecksAmong(checks, base);
  async function oneFile(check: Check): Promise<string | undefined> {
    const [sample] = testing.includes(check) ? await testFilesOf(check, base) : [];
    const narrowed = sample === undefined ? undefined : await narrow(check, base, { files: [sample] });
    if (!narrowed) return undefined;
    if (!agent) return 'To run some of its files, call `test` with their paths.';
    return narrowed.command === check.run ? undefined : `For one file: \`${narrowed.command}\``;
  }
  const parts = ['# Checks\nThe harness will run these on your result.'];
  for (const check of checks.slice(0, MOST_CHECKS)) {
    const [folder, before] = [folderOf(check), baseline.get(check.id)];
    const lines = [
      `## \`${check.run}\`${folder ? ` in ${folder}` : ''}`,
      await oneFile(check),
      before && `Before any change: ${before}`,
    ];
    parts.push(lines.filter(Boolean).join('\n'));
  }
  if (checks.length > MOST_CHECKS) parts.push(`There are ${checks.length - MOST_CHECKS} more.`);
  return parts.join('\n\n');
}
