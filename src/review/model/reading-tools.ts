import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { defineTool, type Tool, toolFailure } from '../../agent/tool.ts';
import { browseTools } from '../../agent/tools/browse.ts';
import { excerpt, LINE_RANGE } from '../../agent/tools/excerpt.ts';
import { howToFind, repoPathOf } from '../../agent/tools/repo-path.ts';
import { permitPath } from '../../agent/tools/scratch-file.ts';
import { Side } from '../../record/change.ts';
import { shorten } from '../../record/text.ts';
import type { Reader } from './reader.ts';

const side = Side.default('result');

/** A reviewer reads the two frozen trees and the checks' evidence. It has no tool that writes to them. */
export function readingTools({ reviewContext: { change, citations }, evidence, opened }: Reader): Tool[] {
  const tools = [
    ...browseTools((chosen) => Promise.resolve(change.trees[chosen]), { sided: true }),
    defineTool({
      name: 'read',
      description: 'Read a text file. Each line comes after its number and a tab.',
      input: z.object({ path: z.string(), side, ...LINE_RANGE }),
      summary: ({ path }) => path,
      async run(input, actor) {
        const path = repoPathOf(input.path);
        await permitPath(actor, 'read', path);
        const lines = await citations.lines(input.side, path);
        if (!lines) throw toolFailure(`The ${input.side} has no text file ${path}. ${howToFind(path)}`);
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
