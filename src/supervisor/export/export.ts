import type { ExportFormat } from '../../record/bundle.ts';
import { Failure } from '../../record/failure.ts';
import type { RepositoryContext } from '../context.ts';
import { markdownOf } from './markdown.ts';
import { outgoing } from './outgoing.ts';
import { packBundle, type PackOptions } from './pack.ts';
import { sarifOf } from './sarif.ts';

export type { PackOptions };

/** The text of the file. Only a bundle holds whole files, so only a bundle takes `options`. */
export async function exportTask(
  repo: RepositoryContext,
  id: string,
  format: ExportFormat,
  { includeDismissed, ...options }: PackOptions & { includeDismissed?: boolean },
): Promise<string> {
  if (format !== 'bundle' && (options.includeSecrets || options.includeHidden))
    throw new Failure(
      'usage',
      'unused-input',
      'Only a bundle holds whole files, so only a bundle can include secrets or hidden files.',
    );
  if (includeDismissed && format !== 'sarif')
    throw new Failure('usage', 'unused-input', 'Only SARIF leaves dismissed findings out of its results.');
  const out = await outgoing(repo, id);
  if (format === 'bundle') return packBundle(repo.workspace, out, options);
  return format === 'sarif' ? sarifOf(out, includeDismissed) : markdownOf(out);
}
