import * as z from 'zod';

const Detailed = z.object({
  version: z.string().optional(),
  git: z.string().optional(),
  url: z.string().optional(),
  file: z.string().optional(),
  path: z.string().optional(),
  rev: z.string().optional(),
  ref: z.string().optional(),
  tag: z.string().optional(),
  branch: z.string().optional(),
  package: z.string().optional(),
  workspace: z.boolean().optional(),
});

const Entry = z.union([z.string().transform((version): z.infer<typeof Detailed> => ({ version })), Detailed]);

/** A table of dependencies, in the shape that TOML manifests share. */
export const DependencyTable = z
  .record(z.string(), z.union([Entry, z.array(Entry)]))
  .default({})
  .transform((table) =>
    Object.entries(table).flatMap(([name, entries]) =>
      [entries].flat().map((entry) => {
        const revision = entry.rev ?? entry.ref ?? entry.tag ?? entry.branch;
        const git = entry.git && (revision ? `${entry.git}#${revision}` : entry.git);
        const source = git ?? entry.url ?? entry.file ?? (entry.path === undefined ? undefined : `file:${entry.path}`);
        const spec = source ?? entry.version ?? '*';
        return { name, spec, source, aliasOf: entry.package, inherited: entry.workspace === true };
      }),
    ),
  );
export type DependencyTable = z.infer<typeof DependencyTable>;
