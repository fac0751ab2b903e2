import type { ExportFormat } from '../../record/bundle.ts';
import type { Desk } from '../host.ts';
import { markdownOf } from './markdown.ts';
import { outgoing } from './outgoing.ts';
import { packBundle, type PackOptions } from './pack.ts';
import { sarifOf } from './sarif.ts';

export type { PackOptions };

/** The text of the file. Only a bundle holds whole files, so only a bundle takes `options`. */
export async function exportTask(desk: Desk, id: string, format: ExportFormat, options: PackOptions): Promise<string> {
  const out = await outgoing(desk, id);
  if (format === 'bundle') return packBundle(desk.workspace, out, options);
  return format === 'sarif' ? sarifOf(out) : markdownOf(out);
}
