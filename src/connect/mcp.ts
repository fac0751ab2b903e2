import { once } from 'node:events';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { version } from '../../package.json';
import type { Api } from '../api/client.ts';
import { messageOf } from '../record/failure.ts';
import { openAsAgent } from './agent-api.ts';
import { AGENT_TOOLS } from './tools.ts';

/** Serves the agents' tools on stdio, until the client closes it. A folder that is no repository fails each call, not the start. */
export async function serveMcp(folder: string): Promise<void> {
  let opened: Promise<Api> | undefined;
  const open = () =>
    (opened ??= openAsAgent(folder).catch((error: unknown) => {
      opened = undefined;
      throw error;
    }));
  const handle = serveStdio(() => {
    const server = new McpServer({ name: 'countersign', version });
    for (const tool of AGENT_TOOLS) {
      const { name, title, description, input: inputSchema } = tool;
      const annotations = { readOnlyHint: name !== 'start_check', destructiveHint: false, openWorldHint: false };
      server.registerTool(name, { title, description, inputSchema, annotations }, async (input, { mcpReq }) => {
        try {
          return {
            content: [{ type: 'text', text: JSON.stringify(await tool.run(await open(), input, mcpReq.signal)) }],
          };
        } catch (error) {
          return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
        }
      });
    }
    return server;
  });
  await once(process.stdin, 'end');
  await handle.close();
  await (await opened)?.close();
}
