import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { splitLines } from '../../../src/record/text.ts';
import { npm } from './pairs.ts';

const PACKAGES = { eslint: '9', 'eslint-plugin-security': '4.2.1', 'eslint-plugin-no-unsanitized': '4.1.5' };

interface Warning {
  ruleId: string | null;
  line: number;
  fatal?: boolean;
}

/** The lines of `after` that have a warning which `before` lacks. */
export type Baseline = (before: string, after: string) => number[];

export function installBaseline(folder: string): void {
  const done = join(folder, 'installed');
  if (existsSync(done)) return;
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'package.json'), JSON.stringify({ private: true, dependencies: PACKAGES }));
  npm(['install', '--no-audit', '--no-fund'], folder);
  writeFileSync(done, '');
}

/** Both plugins with their recommended rules, and ESLint's three rules on eval. */
export function loadBaseline(folder: string): Baseline {
  const load = createRequire(join(folder, 'package.json'));
  const [security, unsanitized] = ['eslint-plugin-security', 'eslint-plugin-no-unsanitized'].map((name) => {
    const plugin = load(name);
    return (plugin.default ?? plugin).configs.recommended;
  });
  const linter = new (load('eslint').Linter)();
  const rules = { 'no-eval': 'warn', 'no-implied-eval': 'warn', 'no-new-func': 'warn' };

  function lint(text: string): { key: string; line: number }[] {
    const as = (sourceType: string): Warning[] =>
      linter.verify(text, [
        security,
        unsanitized,
        { rules, languageOptions: { sourceType }, linterOptions: { noInlineConfig: true } },
      ]);
    const script = as('commonjs');
    const lines = splitLines(text);
    const warnings = (script.some(({ fatal }) => fatal) ? as('module') : script).filter(({ ruleId }) => ruleId);
    return warnings.map(({ ruleId, line }) => ({ key: `${ruleId} ${lines[line - 1]?.trim()}`, line }));
  }

  return (before, after) => {
    const old = lint(before).map(({ key }) => key);
    return lint(after)
      .filter(({ key }) => !old.includes(key) || old.splice(old.indexOf(key), 1).length === 0)
      .map(({ line }) => line);
  };
}
