// node scripts/bench.mjs disk [TASKS]: the state folder's size, while a tracked 20 MB file changes before each task.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inSmallProject } from './small-project.ts';

const TASKS = Number(process.argv[2] ?? 200);
const FILE_BYTES = 20e6;

await inSmallProject({ committed: { 'data.bin': '', 'log.txt': '' } }, undefined, async (api) => {
  const accepted: string[] = [];
  let peak = 0;
  console.log('| Tasks | State folder | In multiples of the file |\n| --- | --- | --- |');
  for (let number = 1; number <= TASKS; number++) {
    writeFileSync(join(api.root, 'data.bin'), randomBytes(FILE_BYTES));
    const agent = { command: `echo ${number} >> log.txt` };
    const { id } = await (await api.run({ brief: { goal: 'Add a line', agent, noModel: true, noChecks: true } })).done;
    if (number % 2 === 1) accepted.push((await api.accept({ id, override: 'No checks' })).id);
    const bytes = 1024 * Number.parseInt(execFileSync('du', ['-sk', join(api.root, '../state')], { encoding: 'utf8' }));
    peak = Math.max(peak, bytes);
    if (number % 25 === 0)
      console.log(`| ${number} | ${Math.round(bytes / 1e6)} MB | ${Math.round(bytes / FILE_BYTES)} |`);
  }
  for (const id of accepted.toReversed()) await api.rollback({ id });
  if (readFileSync(join(api.root, 'log.txt')).length > 0) throw new Error('The rollbacks left a line.');
  console.log(`\nAt most ${Math.round(peak / 1e6)} MB. All ${accepted.length} accepts were rolled back afterwards.`);
});
