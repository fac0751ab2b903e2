import * as z from 'zod';
import type { Overview } from '../../record/overview.ts';
import { LeadQuery, LeadRequest, type Shown } from '../../record/panel-messages.ts';
import { pageOf } from '../../record/panel-pages.ts';
import { shorten } from '../../record/text.ts';
import type { Supervisor } from '../../supervisor/supervisor.ts';
import { type Content, validated } from './session.ts';

const Body = z.discriminatedUnion('type', [LeadQuery, LeadRequest]);

/** What only the editor has. */
interface LeadPorts {
  supervisor(): Promise<Supervisor>;
  act(request: LeadRequest, supervisor: Supervisor): Promise<unknown>;
}

/** One repository, as its lead asks about it. */
export function leadContent(ports: LeadPorts): Content {
  let revision = 0;
  let overview: Promise<Overview> | undefined;
  return {
    async show(): Promise<Shown> {
      overview = undefined;
      return { type: 'lead', root: (await ports.supervisor()).root, revision: ++revision };
    },
    async answer(data) {
      const body = validated(Body, data);
      const supervisor = await ports.supervisor();
      switch (body.type) {
        case 'overview': {
          const { rows, totals } = await (overview ??= supervisor.overview());
          return { totals, rows: pageOf(rows, body.page).map((row) => ({ ...row, goal: shorten(row.goal, 120) })) };
        }
        case 'records':
          return supervisor.lensRecords();
        case 'permissions':
          return supervisor.permissions();
        case 'ruling':
          return supervisor.explain(body.subject, { role: body.role, act: body.act });
        default:
          await ports.act(body, supervisor);
          return undefined;
      }
    },
  };
}
