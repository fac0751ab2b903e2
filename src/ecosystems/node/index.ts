import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment/index.ts';

export const node: Ecosystem = { id: 'node', environment };
