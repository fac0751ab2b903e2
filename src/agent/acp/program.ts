import { realpathSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AgentPreset } from '../../record/agent.ts';
import { Failure } from '../../record/failure.ts';
import { findProgram } from '../../sandbox/shell.ts';
import { quote } from '../../record/text.ts';
import { PRESETS } from './presets.ts';

/** A preset's command by its full path, so that no program of the repository stands in for it, and its installation. */
export function requireProgram(name: AgentPreset): { command: string; installation: string } {
  const preset = PRESETS[name];
  const [program = '', ...args] = preset.command.split(' ');
  const found = findProgram(program);
  if (!found) {
    const message = `${preset.title} is run through ${program}, which is not on PATH. Install it: npm install -g ${preset.package}`;
    throw new Failure('usage', 'no-agent', message);
  }
  const file = realpathSync(found);
  const packages = /^.*?[\\/]node_modules(?=[\\/])/.exec(dirname(file))?.[0];
  return { command: [quote(file), ...args].join(' '), installation: packages ?? file };
}
