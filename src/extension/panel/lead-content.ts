import * as z from 'zod';
import type { Overview } from '../../record/overview.ts';
import { LeadQuery, LeadRequest, type Shown } from '../../task/panel/messages.ts';
import { pageOf } from '../../task/panel/pages.ts';
import { shorten } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { type Content, validated } from './page-connection.ts';

const Body = z.discriminatedUnion('type', [LeadQuery, LeadRequest]);

/** What only the editor has. */
interface LeadPorts {
  api(): Promise<Api>;
  act(request: LeadRequest, api: Api): Promise<unknown>;
}

/** One repository, as its lead asks about it. */
export function leadContent(ports: LeadPorts): Content {
  let revision = 0;
  let overview: Promise<Overview> | undefined;
  return {
    async show(): Promise<Shown> {
      overview = undefined;
      return { type: 'lead', root: (await ports.api()).root, revision: ++revision };
    },
    async answer(data) {
      const body = validated(Body, data);
      const api = await ports.api();
      switch (body.type) {
        case 'overview': {
          const { rows, totals } = await (overview ??= api.overview());
          return { totals, rows: pageOf(rows, body.page).map((row) => ({ ...row, goal: shorten(row.goal, 120) })) };
        }
        case 'records':
          return api.lensStats();
        case 'permissions':
          return api.permissions();
        case 'ruling':
          return api.explain({ subject: body.subject, role: body.role, act: body.act });
        default:
          await ports.act(body, api);
          return undefined;
      }
    },
  };
}
