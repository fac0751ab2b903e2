import * as z from 'zod';
import type { Actor } from '../agent/session.ts';
import { defineTool, type Tool } from '../agent/tool.ts';
import { isHidden } from '../policy/judge.ts';
import type { Fact } from '../record/audit.ts';
import { displayPath } from '../record/path.ts';
import { count, shorten } from '../record/text.ts';
import { checkQuotes } from '../review/model/quotes.ts';
import type { Reader } from '../review/model/reader.ts';
import type { CodeMap } from './map/map.ts';

/** One word or path, which leaves no room for an opinion. */
const NAME = /^[\p{L}\p{N}_$./:{}<>*#@[\]-]{1,120}$/u;

const cited = { path: z.string(), line: z.int(), quote: z.string().describe('Exact text from that line.') };

const Post = z.object({
  sources: z
    .array(z.object({ type: z.enum(['request', 'message', 'file', 'stored', 'command-line']), ...cited }))
    .default([])
    .describe('Where a handler takes a value that an outsider chooses.'),
  sinks: z
    .array(z.object({ type: z.enum(['shell', 'code', 'sql', 'html', 'path', 'url', 'key', 'other']), ...cited }))
    .default([])
    .describe('Where a value that is not constant could do harm.'),
  handOffs: z
    .array(
      z.object({
        end: z.enum(['out', 'in']).describe('out: this line sends data. in: this line receives it.'),
        via: z.enum(['call', 'route', 'queue']).describe('An event or a topic is a queue.'),
        name: z
          .string()
          .describe("The function's bare name, the URL path or the queue's name. For a constant, its value."),
        ...cited,
      }),
    )
    .default([])
    .describe('Where data goes to another file, or arrives from one. A call needs only its out end.'),
});

type Claimed = Omit<Fact, 'line'> & z.infer<z.ZodObject<typeof cited>>;

/** The literal parts of a route, with `*` for each parameter. */
export function segmentsOf(route: string): string[] {
  const parts = route.replace(/^\w+:\/\/[^/]*/, '').split('/');
  return parts.filter(Boolean).map((part) => (/^[:*[]|[{<]/.test(part) ? '*' : part));
}

/** The fact at its true line, or why the code does not bear it out. */
async function verify(claimed: Claimed, reader: Reader, map: CodeMap, actor: Actor): Promise<Fact | string> {
  const { kind, type, quote } = claimed;
  const { verified, faults } = await checkQuotes(
    [{ path: claimed.path, side: 'result', start: claimed.line, quote }],
    reader,
    actor,
  );
  if (!verified[0]?.at) return faults[0]!;
  const { path, line } = verified[0].at;
  if (claimed.name === undefined) return { kind, type, path, line };

  const place = `${displayPath(path)}:${line}`;
  const name =
    type === 'call' ? claimed.name.replace(/^.*[.:]|\(\)$/g, '') : claimed.name.replace(/^[A-Z]+ (?=\/)|\?.*/g, '');
  if (!NAME.test(name)) return `${place}: a name is one word or path, as the code spells it`;
  const textOf = async (file: string) => (await reader.reviewContext.citations.lines('result', file)) ?? [];
  const near = (await textOf(path)).slice(line - 1, line + quote.split('\n').length + 1);
  const imports = (map.get(path)?.imports ?? []).filter((file) => !isHidden(actor.session.policy, file));
  // A route or a queue is often named by a constant, here or in an import.
  const elsewhere = type === 'call' ? [] : await Promise.all([path, ...imports].map(textOf));
  const words =
    type === 'route'
      ? segmentsOf(name)
          .filter((part) => part !== '*')
          .slice(-1)
      : [name];
  const lines = [near, ...elsewhere].flat();
  const missing = words.find((word) => !lines.some((text) => text.includes(word)));
  if (missing === undefined) return { kind, type, name, path, line };
  return `${place}: "${missing}" is not ${type === 'call' ? 'on that line' : 'in that file or its imports'}`;
}

/** The one way in which an agent tells the others anything. */
export function postTool(reader: Reader, map: CodeMap): Tool {
  return defineTool({
    name: 'post',
    rule: 'report',
    description: 'Post facts on the board. One that the code does not bear out is refused.',
    input: Post,
    summary: ({ sources, sinks, handOffs }) => count(sources.length + sinks.length + handOffs.length, 'fact'),
    async run({ sources, sinks, handOffs }, actor) {
      const { ledger, redactor } = actor.session;
      const claims: Claimed[] = [
        ...sources.map((one) => ({ kind: 'source' as const, ...one })),
        ...sinks.map((one) => ({ kind: 'sink' as const, ...one })),
        ...handOffs.map(({ end, via, ...one }) => ({ kind: end, type: via, ...one })),
      ];
      const [facts, refused]: [Fact[], string[]] = [[], []];
      for (const claimed of claims) {
        const outcome = await verify(claimed, reader, map, actor);
        if (typeof outcome === 'string') refused.push(shorten(await redactor.text(outcome), 300));
        else facts.push(outcome);
      }
      await ledger.append({ type: 'facts-posted', agent: actor.id, facts, refused });
      const mend = refused.length ? [' These are refused. Post one again only if you can mend it:', ...refused] : [];
      return `Posted ${count(facts.length, 'fact')}.${mend.join('\n- ')}`;
    },
  });
}

export function factText({ kind, type, name }: Fact): string {
  if (kind === 'source') return `takes data from outside (${type})`;
  if (kind === 'sink') return `uses it in a sink (${type})`;
  if (type === 'call') return kind === 'out' ? `calls ${name}` : `is called as ${name}`;
  return `${kind === 'out' ? 'sends to' : 'receives from'} the ${type} ${name}`;
}
