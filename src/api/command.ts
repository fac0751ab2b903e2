import * as z from 'zod';
import type { RepositoryContext } from '../supervisor/context.ts';

/** `reading` works in Restricted Mode too. `anyone` runs or writes something. `person` is never open to an agent. */
type Access = 'reading' | 'anyone' | 'person';

export interface Command<Input extends z.ZodType = z.ZodType, Output = unknown> {
  access: Access;
  input: Input;
  run(repo: RepositoryContext, input: z.output<Input>): Promise<Output>;
}

/** A key that the shape lacks is refused. */
export function command<Shape extends z.ZodRawShape, Output>(
  access: Access,
  shape: Shape,
  run: (repo: RepositoryContext, input: z.output<z.ZodObject<Shape, z.core.$strict>>) => Promise<Output>,
): Command<z.ZodObject<Shape, z.core.$strict>, Output> {
  return { access, input: z.strictObject(shape), run };
}
