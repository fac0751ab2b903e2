import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const ruby: Ecosystem = { id: 'ruby', environment };
