import { cargo } from '../rust/report.ts';
import type { Format } from './format.ts';
import { go } from '../go/report.ts';
import { jest } from '../node/reports/jest.ts';
import { mocha } from '../node/reports/mocha.ts';
import { nodeTest } from '../node/reports/node-test.ts';
import { pytest } from '../python/reports/pytest.ts';
import { tap } from '../node/reports/tap.ts';
import { unittest } from '../python/reports/unittest.ts';
import { vitest } from '../node/reports/vitest.ts';

export const FORMATS: readonly Format[] = [nodeTest, tap, vitest, jest, mocha, pytest, unittest, go, cargo];
