import * as z from 'zod';
import { PolicyFile } from './file/schema.ts';

/** For completion and validation in editors. The two `allow…` keywords are VS Code's. */
export function policyJsonSchema(): object {
  return {
    ...z.toJSONSchema(PolicyFile, { target: 'draft-7', io: 'input' }),
    title: 'Countersign policy',
    allowComments: true,
    allowTrailingCommas: true,
  };
}
