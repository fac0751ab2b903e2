import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const rust: Ecosystem = { id: 'rust', environment };
