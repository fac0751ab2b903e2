import type { Ecosystem } from './ecosystem.ts';
import { go } from './go/index.ts';
import { jvm } from './jvm/index.ts';
import { native } from './native/index.ts';
import { node } from './node/index.ts';
import { php } from './php/index.ts';
import { python } from './python/index.ts';
import { ruby } from './ruby/index.ts';
import { rust } from './rust/index.ts';

export const ECOSYSTEMS: readonly Ecosystem[] = [node, python, go, rust, jvm, ruby, php, native];

/** One pattern that matches what any ecosystem's does. None may have flags or refer back to a group. */
export function anyOf(pick: (ecosystem: Ecosystem) => RegExp | undefined, flags = ''): RegExp {
  return new RegExp(ECOSYSTEMS.flatMap((ecosystem) => pick(ecosystem)?.source ?? []).join('|'), flags);
}
