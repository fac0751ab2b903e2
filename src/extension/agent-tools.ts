import * as vscode from 'vscode';
import { AGENT_TOOLS } from '../connect/tools.ts';
import type { Repositories } from './repositories.ts';

/** Offers the editor's own agent the tools that `countersign mcp` offers any other. */
export function provideAgentTools(repositories: Repositories): vscode.Disposable {
  const registered = AGENT_TOOLS.map((tool) =>
    vscode.lm.registerTool(`countersign_${tool.name}`, {
      async invoke({ input }, token) {
        const api = await repositories.pick();
        if (!api) throw new vscode.CancellationError();
        const cancelled = new AbortController();
        token.onCancellationRequested(() => cancelled.abort());
        const text = JSON.stringify(await tool.run(api, input, cancelled.signal));
        return new vscode.LanguageModelToolResult([new vscode.LanguageModelTextPart(text)]);
      },
    }),
  );
  return vscode.Disposable.from(...registered);
}
