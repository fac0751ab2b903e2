import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { permitCheck } from '../../agent/gate.ts';
import type { Actor } from '../../agent/session.ts';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { excerpt } from '../../agent/tools/excerpt.ts';
import { repoPathOf } from '../../agent/tools/repo-path.ts';
import { ECOSYSTEMS } from '../../ecosystems/ecosystems.ts';
import { Side } from '../../record/change.ts';
import type { Check } from '../../record/check.ts';
import { displayPath } from '../../record/path.ts';
import { nameSome } from '../../record/text.ts';
import { requireAddable, runWithFile, storeFile } from '../challenge/added-file.ts';
import type { TestFile } from '../challenge/test-outcome.ts';
import { admit, asHarness } from './check-tool.ts';
import type { Reader } from './reader.ts';
import { sideChoice } from '../../agent/tools/browse.ts';

const MOST_SNIPPETS = 4;
const SECONDS = 60;
const LINES_SHOWN = 80;

/** A reviewer writes one short program. The harness chooses the command, as it does for a reproduction. */
export function snippetTools(reader: Reader): Tool[] {
  const { reviewContext } = reader;
  const { change, checks } = reviewContext;
  if (checks.length === 0) return [];
  const hasSides = change.diffs.length > 0;
  const names = ECOSYSTEMS.flatMap(({ snippet }) => snippet?.names ?? []).join(', ');
  let times = 0;
  const tool = defineTool({
    name: 'snippet',
    rule: 'reproduce',
    description: `Have the harness add a short program to a throwaway copy of the code, and run it from the root. Import the real code, and print what it gives. The output is evidence that you can cite. ${MOST_SNIPPETS} calls at most.`,
    input: sideChoice(hasSides, 'both').extend({
      path: z.string().describe(`A new file, such as ${names}.`),
      content: z.string(),
    }),
    summary: ({ path }) => path,
    async run(input, actor) {
      const file = { path: repoPathOf(input.path), text: input.content };
      await requireAddable(file, reviewContext);
      const { snippet } = ECOSYSTEMS.find(({ sources }) => sources.test(file.path)) ?? {};
      const run = await snippet?.command(file.path, change.trees.base);
      if (!run) throw toolFailure(`${file.path} cannot be run. Name it like one of ${names}.`);
      const check: Check = { id: 'snippet', run, kind: 'static', timeout: SECONDS };
      await permitCheck(actor, check);
      if (++times > MOST_SNIPPETS) throw toolFailure('You have no snippets left. Report what you know.');
      const code = await storeFile(file, reviewContext);
      const outputs = [];
      for (const side of hasSides && !input.side ? Side.options : [input.side ?? 'base'])
        outputs.push(await outputOn(side, { file, check, code }, reader, actor));
      reader.opened.add(`snippet ${code}`);
      return outputs.join('\n\n');
    },
  });
  return [tool];
}

async function outputOn(
  side: Side,
  { file, check, code }: { file: TestFile; check: Check; code: string },
  reader: Reader,
  actor: Actor,
): Promise<string> {
  const { run, altered } = await asHarness(actor, () =>
    runWithFile(file, check, { side, role: actor.role }, reader.reviewContext),
  );
  if (altered.length > 0)
    throw toolFailure(`It altered ${nameSome(altered.map(displayPath))}, so its output counts for nothing.`);
  await admit(run.evidence, reader);
  reader.snippets.set(run.evidence, code);
  const output = await excerpt(actor.session.ledger.blobs.lines(run.log), 1, LINES_SHOWN);
  const ending = run.timedOut ? `ended after ${SECONDS} seconds` : `exit status ${run.exitCode}`;
  return `Evidence ${run.evidence}, on the ${side}: ${ending}.\n${stripVTControlCharacters(output)}`;
}
