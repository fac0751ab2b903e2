import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const php: Ecosystem = { id: 'php', environment };
