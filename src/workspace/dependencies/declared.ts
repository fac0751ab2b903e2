import * as z from 'zod';
import type { RepoPath } from '../../record/path.ts';

const Versions = z.record(z.string(), z.string()).catch({});
const PackageJson = z.object({
  dependencies: Versions,
  devDependencies: Versions,
  optionalDependencies: Versions,
  overrides: z.unknown().optional(),
  resolutions: z.unknown().optional(),
  workspaces: z.unknown().optional(),
});

/** The part of a manifest that decides what is installed. */
export function declared(path: RepoPath, text = ''): string {
  if (/(^|\/)package\.json$/.test(path)) return JSON.stringify(parsePackage(text) ?? parsePackage('{}'));
  const lines = text.replaceAll('\r\n', '\n');
  if (path.endsWith('pyproject.toml')) {
    const tables = lines.split(/^(?=\[)/m).filter((table) => /^\[.*(dependenc|sources)/.test(table));
    return JSON.stringify([tables, /^dependencies\s*=\s*\[(?:"[^"]*"|'[^']*'|#.*\n|[^\]"'#])*\]/m.exec(lines)?.[0]]);
  }
  return /setup\.(py|cfg)$/.test(path)
    ? JSON.stringify(lines.match(/\b\w+_requires?\s*=\s*(\[[^\]]*\]|(\n[ \t]+.+)+)/g))
    : lines;
}

export function parsePackage(text: string): z.infer<typeof PackageJson> | undefined {
  try {
    return PackageJson.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
