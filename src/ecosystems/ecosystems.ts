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
