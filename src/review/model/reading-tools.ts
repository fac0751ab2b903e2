import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { browseTools, sideChoice } from '../../agent/tools/browse.ts';
import { excerpt, LINE_RANGE } from '../../agent/tools/excerpt.ts';
import { howToFind, repoPathOf } from '../../agent/tools/repo-path.ts';
import { permitPath } from '../../agent/tools/scratch-file.ts';
import { shorten } from '../../record/text.ts';
import type { Reader } from './reader.ts';

/** A reviewer reads the two frozen trees and the checks' evidence. It has no tool that writes to them. */
export function readingTools({ reviewContext, evidence, opened }: Reader, { sided = true } = {}): Tool[] {
  const { change, citations } = reviewContext;
  const tools = [
    ...browseTools((chosen) => Promise.resolve(change.trees[chosen]), { sided }),
    defineTool({
      name: 'read',
      description: 'Read a text file. Each line comes after its number and a tab.',
      input: sideChoice(sided).extend({ path: z.string(), ...LINE_RANGE }),
      summary: ({ path }) => path,
      async run({ side = 'result', ...input }, actor) {
        const path = repoPathOf(input.path);
        await permitPath(actor, 'read', path);
        const lines = await citations.lines(side, path);
        if (!lines)
          throw toolFailure(`The ${sided ? side : 'repository'} has no text file ${path}. ${howToFind(path)}`);
        return excerpt(lines, input.start, input.end);
      },
    }),
    defineTool({
      name: 'evidence',
      description: 'Read stored evidence, such as the log of a check, by its id.',
      input: z.object({ id: z.string(), ...LINE_RANGE }),
      summary: ({ id }) => id,
      async run({ id, start, end }, { session }) {
        const blob = evidence.find((one) => one.id === id)?.blob;
        if (!blob) throw toolFailure(`There is no evidence ${id}. Use an id from the list of evidence.`);
        return stripVTControlCharacters(await excerpt(session.ledger.blobs.lines(blob), start, end));
      },
    }),
  ];
  return tools.map((tool) => (tool.name === 'list' ? tool : noting(tool, opened)));
}

/** Adds each call that succeeds to `opened`. */
function noting(tool: Tool, opened: Set<string>): Tool {
  return {
    ...tool,
    prepare(input) {
      const call = tool.prepare(input);
      return {
        summary: call.summary,
        async run(actor) {
          const output = await call.run(actor);
          opened.add(`${tool.name} ${shorten(call.summary, 200)}`);
          return output;
        },
      };
    },
  };
}
