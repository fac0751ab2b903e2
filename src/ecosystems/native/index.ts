import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const native: Ecosystem = { id: 'native', environment };
