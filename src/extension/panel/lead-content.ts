import * as z from 'zod';
import type { Overview } from '../../record/overview.ts';
import { LeadQuery, LeadRequest, type Shown } from '../../task/panel/messages.ts';
import { pageOf } from '../../task/panel/pages.ts';
import { shorten } from '../../record/text.ts';
import type { Api } from '../../api/client.ts';
import { type Content, validated } from './page-connection.ts';
import { remembered } from '../../base/remembered.ts';
import type { AgentCommand } from '../../record/brief.ts';

const Body = z.discriminatedUnion('type', [LeadQuery, LeadRequest]);

/** What only the editor has. */
interface LeadPorts {
  api(): Promise<Api>;
  /** The outside agent of the settings. */
  agent?(): AgentCommand | undefined;
  act(request: LeadRequest, api: Api): Promise<unknown>;
}

/** One repository, as its lead asks about it. */
export function leadContent(ports: LeadPorts): Content {
  let revision = 0;
  const overviews = new Map<string, Promise<Overview>>();
  return {
    async show(): Promise<Shown> {
      overviews.clear();
      return { type: 'lead', root: (await ports.api()).root, revision: ++revision };
    },
    async answer(data) {
      const body = validated(Body, data);
      const api = await ports.api();
      switch (body.type) {
        case 'overview': {
          const { rows, totals } = await remembered(overviews, JSON.stringify(body.filter), () =>
            api.overview(body.filter),
          );
          return { totals, rows: pageOf(rows, body.page).map((row) => ({ ...row, goal: shorten(row.goal, 120) })) };
        }
        case 'records':
          return api.lensStats();
        case 'permissions':
          return api.permissions({ brief: { agent: ports.agent?.() } });
        case 'ruling':
          return api.explain({
            subject: body.subject,
            role: body.role,
            act: body.act,
            brief: { agent: ports.agent?.() },
          });
        default:
          await ports.act(body, api);
          return undefined;
      }
    },
  };
}
