/** Files are unfolded from the top until their changed lines add up to this. */
const UNFOLDED_LINES = 600;
const UNFOLDED_FILES = 12;

export function firstToRead<File extends { additions: number; deletions: number }>(files: File[]): File[] {
  let room = UNFOLDED_LINES;
  const fits = ({ additions, deletions }: File) =>
    additions + deletions <= room && (room -= additions + deletions) >= 0;
  return files.filter(fits).slice(0, UNFOLDED_FILES);
}
