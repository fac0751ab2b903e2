import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const go: Ecosystem = { id: 'go', environment };
