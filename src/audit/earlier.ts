import type { AgentEnd } from '../agent/agent-end.ts';
import type { Ledger } from '../ledger/ledger.ts';
import type { Lane, Work } from '../record/audit.ts';
import type { DraftCitation } from '../record/draft.ts';
import { accountsOf, type Citation, type Finding, type RaisedFinding } from '../record/finding.ts';
import type { RepoPath } from '../record/path.ts';
import type { TaskRecord } from '../record/task.ts';
import { reproduce, testChecks } from '../review/challenge/reproduction.ts';
import type { ReviewContext } from '../review/context.ts';
import { recordLens } from '../review/findings.ts';
import { isRecurrence } from '../review/likeness.ts';
import type { NewWork } from './queue.ts';

type Cited = DraftCitation & { kind: 'code' };

/** What an earlier audit read and found, as far as no edit has touched it. */
export class Earlier {
  private readonly task: TaskRecord;
  private readonly ledger: Ledger;
  private readonly changed: Set<RepoPath>;
  /** The files that a model is to read in the new audit, changed or not. */
  private readonly wanted: Set<RepoPath>;

  constructor(task: TaskRecord, ledger: Ledger, changed: RepoPath[], wanted: RepoPath[]) {
    this.task = task;
    this.ledger = ledger;
    this.changed = new Set(changed);
    this.wanted = new Set(wanted);
  }

  private stands = (path: RepoPath) => this.wanted.has(path) && !this.changed.has(path);

  private get done(): Work[] {
    return this.task.audit!.work.filter(({ state, lane }) => state === 'done' && lane !== 'planning');
  }

  get facts() {
    return this.task.audit!.facts.filter(({ path }) => this.stands(path));
  }

  get explored(): boolean {
    return this.done.some(({ lane }) => lane === 'exploring');
  }

  /** The readings and explorations that stand in for new ones. */
  readings(): NewWork[] {
    return this.done
      .filter(({ lane }) => lane !== 'tracing')
      .map(({ id, lane, lens, files }) => ({
        lane,
        lens,
        carried: id,
        files: files.filter(({ path }) => this.stands(path)),
      }));
  }

  /** The trace of this very path, if nothing that its agent read has changed. */
  traceOf(route: Work['route']): string | undefined {
    const same = this.done.find(
      (work) => work.lane === 'tracing' && JSON.stringify(work.route) === JSON.stringify(route),
    );
    const read = same && [...same.opened, ...route.map(({ path }) => path)];
    return read?.every((path) => !this.changed.has(path)) ? same!.id : undefined;
  }

  /** The traces that found something and still stand, whether or not the board would join their paths again. */
  standingTraces(): Pick<Work, 'lens' | 'route' | 'carried'>[] {
    return this.done
      .filter((work) => work.lane === 'tracing' && this.accounts(work).length && this.traceOf(work.route))
      .map(({ id, lens, route }) => ({ lens, route, carried: id }));
  }

  /**
   * The places of findings whose faulty line is unchanged, and which rest on code that has changed. No owner reads
   * that line again, so without a new trace the finding would vanish unanswered.
   */
  shaken(carried: Set<string | undefined>): Pick<Work, 'lane' | 'lens' | 'route'>[] {
    return this.done.flatMap((work) =>
      this.accounts(work)
        .filter(({ citations }) => !carried.has(work.id) || !this.holds(citations))
        .map(({ lens, citations }) => {
          const [faulty, ...rest] = this.places(citations);
          const steps = rest.map(({ path, start: line }) => {
            return {
              path,
              line,
              text: this.changed.has(path) ? 'was on the path, in a file that has changed' : 'is on the path',
            };
          });
          return {
            lane: work.lane,
            lens,
            route: [...steps, { path: faulty!.path, line: faulty!.start, text: 'is where harm could be done' }],
          };
        }),
    );
  }

  /** Records the findings of carried work as the new audit's own. Their citations are verified and stored afresh. */
  async carry(work: Work, lane: Lane, reviewContext: ReviewContext): Promise<AgentEnd> {
    const old = this.done.find(({ id }) => id === work.carried)!;
    const accounts = this.accounts(old).filter(({ citations }) => this.holds(citations));
    const findings = accounts.map(({ rule, severity, confidence, title, detail, path, line, citations }) => {
      return { rule, severity, confidence, title, detail, path, line, citations: this.places(citations) };
    });
    const report = {
      work: { id: work.id, lane },
      model: accounts[0]?.model,
      findings,
      inspected: old.opened,
      gaps: [],
    };
    await recordLens(work.lens, report, reviewContext);
    return { exit: 'finished', message: 'It was carried over.' };
  }

  /**
   * Records the earlier challenge of a finding, if the code that both rest on is unchanged. Evidence belongs to a tree,
   * so its reproduction is run again, and must still hold.
   */
  async carryChallenge(finding: Finding, reviewContext: ReviewContext): Promise<boolean> {
    const old = this.task.findings.find((one) =>
      accountsOf(one).some(
        (a) => a.model && this.holds(a.citations) && accountsOf(finding).some((b) => isRecurrence(a, b)),
      ),
    );
    if (!old?.challenge?.finished || old.severity !== finding.severity) return false;
    if (this.places(old.challenge.citations).some(({ path }) => this.changed.has(path))) return false;
    let { reproduction } = old.challenge;
    if (reproduction?.holds) {
      if (!(await testChecks(reviewContext)).length) return false;
      const { blob } = this.task.evidence.find(({ id }) => id === reproduction!.test)!;
      ({ reproduction } = await reproduce(
        { path: reproduction.path, text: await this.ledger.blobs.read(blob) },
        reviewContext,
      ));
      if (!reproduction.holds) return false;
    } else reproduction = null;
    const citations: Citation[] = [];
    for (const place of this.places(old.challenge.citations)) {
      const verified = await reviewContext.citations.verify(place);
      if (typeof verified === 'string') return false;
      citations.push(await verified.store());
    }
    const challenge = { ...old.challenge, citations, reproduction };
    await reviewContext.session.ledger.append({ type: 'challenged', finding: finding.id, challenge });
    return true;
  }

  /** The findings of one piece of work that have evidence, and whose faulty line is unchanged and in the scope. */
  private accounts(work: Work): RaisedFinding[] {
    return this.task.findings
      .flatMap(accountsOf)
      .filter(
        ({ id, grade, path }) => work.findings.includes(id) && grade !== 'unsupported' && this.stands(path ?? ''),
      );
  }

  private holds(citations: Citation[]): boolean {
    return this.places(citations).every(({ path }) => !this.changed.has(path));
  }

  private places(citations: Citation[]): Cited[] {
    return citations.flatMap(({ evidence, lines, step }): Cited[] => {
      const cited = this.task.evidence.find(({ id }) => id === evidence);
      return cited?.kind === 'code' && lines
        ? [{ kind: 'code', side: 'result', path: cited.path, ...lines, step }]
        : [];
    });
  }
}
