import * as z from 'zod';
import type { Diagnostic } from '../observation.ts';
import type { ScratchPaths } from './scratch-paths.ts';

const Level = z.enum(['error', 'warning', 'note', 'none']).optional();
const Artifact = z.object({ uri: z.string().optional(), index: z.int().optional() });

const Result = z.object({
  ruleId: z.string().optional(),
  level: Level,
  kind: z.string().default('fail'),
  message: z.object({ text: z.string().optional(), id: z.string().optional() }),
  suppressions: z.array(z.unknown()).nullish(),
  locations: z
    .array(
      z.object({
        physicalLocation: z
          .object({
            artifactLocation: Artifact.optional(),
            region: z.object({ startLine: z.int().optional() }).optional(),
          })
          .optional(),
      }),
    )
    .default([]),
});

const Rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: Level }).optional() });

const Sarif = z.object({
  runs: z.array(
    z.object({
      tool: z.object({ driver: z.object({ rules: z.array(Rule).default([]) }) }).optional(),
      artifacts: z.array(z.object({ location: Artifact.optional() })).default([]),
      results: z.array(Result).default([]),
    }),
  ),
});

/** The results that lie in a file of the tree. Throws unless the text is SARIF 2.1. */
export function readSarif(text: string, paths: ScratchPaths): Diagnostic[] {
  return Sarif.parse(JSON.parse(text.trimStart())).runs.flatMap(({ tool, artifacts, results }) => {
    const levels = new Map(tool?.driver.rules.map((rule) => [rule.id, rule.defaultConfiguration?.level]));
    return results.flatMap(({ ruleId, level: stated, kind, message, suppressions, locations }): Diagnostic[] => {
      const { artifactLocation, region } = locations[0]?.physicalLocation ?? {};
      const uri = artifactLocation?.uri ?? artifacts[artifactLocation?.index ?? -1]?.location?.uri ?? '';
      const path = paths.resolve(uri) ?? paths.resolve(unescapeUri(uri));
      if (!path || kind !== 'fail' || suppressions?.length) return [];
      const level = stated ?? levels.get(ruleId ?? '') ?? 'warning';
      const said = `${message.text ?? message.id ?? ''}${ruleId ? ` (${ruleId})` : ''}`;
      const line = Math.max(1, region?.startLine ?? 1);
      return [
        { path, line, level: level === 'none' ? 'note' : level, message: paths.strip(said).trim(), logLine: null },
      ];
    });
  });
}

function unescapeUri(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
