import { cargo } from './cargo.ts';
import type { Format } from './format.ts';
import { go } from './go.ts';
import { jest } from './jest.ts';
import { mocha } from './mocha.ts';
import { nodeTest } from './node-test.ts';
import { pytest } from './pytest.ts';
import { tap } from './tap.ts';
import { unittest } from './unittest.ts';
import { vitest } from './vitest.ts';

export const FORMATS: readonly Format[] = [nodeTest, tap, vitest, jest, mocha, pytest, unittest, go, cargo];
