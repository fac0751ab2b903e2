import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment/index.ts';

export const python: Ecosystem = { id: 'python', environment };
