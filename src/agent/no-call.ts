import type { AssistantMessage } from '../models/model.ts';

interface Slip {
  /** For the person, after "Three times in a row,". */
  cause: string;
  /** For the model. */
  advice: string;
}

const CALL_IN_TEXT = /<\/?tool_call>|<function[= ]|\[TOOL_CALLS\]|"name"\s*:\s*"\w+"\s*,\s*"(arguments|parameters)"/;

/** Why a reply holds no tool call. A call in its text is never run: the model may only be quoting a file. */
export function slipOf({ text }: AssistantMessage, tools: string[], closingTool: string): Slip {
  const choice = `Your tools: ${tools.join(', ')}. Call ${closingTool} only when your work is done.`;
  // Ollama drops a call that it cannot parse, or whose tool it does not know, and sends nothing in its place.
  if (!text.trim())
    return {
      cause: 'its reply arrived empty. A server drops a tool call that it cannot parse, so try a larger model',
      advice: `Your reply arrived empty. If it was a tool call, its name was wrong or its arguments were not valid JSON. Try again. ${choice}`,
    };
  if (CALL_IN_TEXT.test(text))
    return {
      cause: "it wrote a tool call as text. Check that the server's chat template supports this model's tool calls",
      advice: `That tool call arrived as plain text, so it did not run. Make it again in exactly the format that you were given for tools, with nothing around it. ${choice}`,
    };
  const unwritten =
    text.includes('```') && tools.includes('edit')
      ? ' The code that you showed is in no file: call edit or write.'
      : '';
  return {
    cause: `it answered in prose and did not call ${closingTool} or any other tool. Choose a model that is trained to call tools`,
    advice: `That reply called no tool, so nothing happened. Nobody reads your text: only a tool call has an effect. Make one now.${unwritten} ${choice}`,
  };
}
