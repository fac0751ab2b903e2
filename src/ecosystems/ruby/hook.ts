import { delimiter } from 'node:path';
import type { Hook, HookContext } from '../reports/hook.ts';
import code from './countersign.rb';

export function hook({ folder, current, settings }: HookContext): Hook {
  // JSON is a Ruby literal, once nothing in its strings is interpolated.
  const literal = settings.replaceAll('#', '\\#');
  return {
    files: { 'countersign.rb': code.replace('SETTINGS = {}', () => `SETTINGS = ${literal}`) },
    // RUBYOPT cannot hold a path with a space, so then the file is found through RUBYLIB.
    env: /\s/.test(folder)
      ? {
          RUBYOPT: `${current.RUBYOPT ?? ''} -rcountersign`.trim(),
          RUBYLIB: [folder, current.RUBYLIB].filter(Boolean).join(delimiter),
        }
      : { RUBYOPT: `${current.RUBYOPT ?? ''} -r${folder}/countersign.rb`.trim() },
  };
}
