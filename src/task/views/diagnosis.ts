/** The word that opens a row of the doctor's report. */
export function diagnosisLabel({ ok, fix }: { ok: boolean; fix: string | null }): string {
  return ok ? (fix ? 'note' : 'ok') : 'FAILED';
}
