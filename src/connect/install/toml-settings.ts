/** No TOML library keeps comments, so our table is a block of text at the end of the file. */
import { parse, stringify, TomlError } from 'smol-toml';
import { Failure } from '../../record/failure.ts';
import type { Settings } from '../hosts.ts';

/** From its heading to the next table that is not part of it, or to a comment above that. */
const OURS = /(?:^\r?\n)?^\[mcp_servers\.countersign[.\]].*(?:\r?\n(?:\s*\n)*(?![[#\r\n]).+)*(?:\r?\n)?/gm;

function valid(text: string, file: string): string {
  try {
    parse(text);
    return text;
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    const cause = `${error.message.split('\n')[0]}, at line ${error.line}`;
    throw new Failure('usage', 'bad-settings', `${file} cannot take an MCP server (${cause}). Nothing was written.`);
  }
}

export function tomlWithout(text: string, { file }: Settings): string | undefined {
  const rest = valid(valid(text, file).replace(OURS, ''), file);
  return rest.trim() || rest === text ? rest : undefined;
}

export function tomlWith(text: string, settings: Settings): string {
  const [key, server] = settings.server!;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  const block = `[${key}.countersign]\n${stringify(server).trim()}\n`.replaceAll('\n', eol);
  if (text.includes(block)) return text;
  const rest = tomlWithout(text, settings) ?? '';
  return valid(rest.trim() ? `${rest}${rest.endsWith('\n') ? '' : eol}${eol}${block}` : block, settings.file);
}
