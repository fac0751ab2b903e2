import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const jvm: Ecosystem = { id: 'jvm', environment };
