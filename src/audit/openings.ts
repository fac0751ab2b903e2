import type { Audit, Fact, Work } from '../record/audit.ts';
import { displayPath } from '../record/path.ts';
import { nameSome } from '../record/text.ts';
import type { AuditContext } from './audit-context.ts';
import { factText } from './board.ts';
import { outline } from './map/outline.ts';

const MOST_FACTS = 150;

const placeText = ({ path, line }: Pick<Fact, 'path' | 'line'>) => `${displayPath(path)}:${line}`;

async function filesText({ files }: Work, { reviewContext }: AuditContext): Promise<string> {
  const texts = files.map(async ({ path, lenses }) => {
    const lines = (await reviewContext.citations.lines('result', path)) ?? [];
    return [`=== ${displayPath(path)} (${lenses.join(', ')})`, ...lines.map((line, at) => `${at + 1}\t${line}`)].join(
      '\n',
    );
  });
  return ['# Your files, in full. Each line comes after its number and a tab', ...(await Promise.all(texts))].join(
    '\n\n',
  );
}

/** An explorer gets its own plan and the board. Findings are on neither. */
function leadsText({ lens }: Work, { plan, facts }: Audit, { map }: AuditContext): string {
  const reads = plan!.proposals.find((one) => one.lens === lens)?.reads ?? [];
  const leads = reads.map(({ paths, why }) => `- ${nameSome(paths.map(displayPath), 8)}: ${why}`);
  const own = new Set(reads.flatMap(({ paths }) => paths));
  const nearest = facts.toSorted((a, b) => Number(own.has(b.path)) - Number(own.has(a.path))).slice(0, MOST_FACTS);
  const board = nearest.map((fact) => `- ${placeText(fact)} ${factText(fact)}`);
  return [
    `# Map\n${outline(plan!.files.map((path) => map.get(path)!))}`,
    `# Your leads\n${leads.join('\n') || 'Start from the entry points.'}`,
    `# The board${facts.length > MOST_FACTS ? `, ${MOST_FACTS} of ${facts.length} facts` : ''}\n${board.join('\n') || 'It is empty.'}`,
  ].join('\n\n');
}

function routeText({ route }: Work): string {
  return ['# The path', ...route.map((place, at) => `${at + 1}. ${placeText(place)} ${place.text}`)].join('\n');
}

/** The part of an agent's first message that says what its work is. */
export async function workText(work: Work, audit: Audit, auditContext: AuditContext): Promise<string> {
  if (work.lane === 'coverage') return filesText(work, auditContext);
  return work.lane === 'exploring' ? leadsText(work, audit, auditContext) : routeText(work);
}
