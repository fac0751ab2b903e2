import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const python: Ecosystem = { id: 'python', environment };
