/** The most rows of a list in one message. */
export const ROWS_PER_PAGE = 50;

/** The most lines of a stored text, or entries of activity, in one message. */
export const LINES_PER_PAGE = 200;

/** The most names of files that one text is searched for. */
export const MOST_PLACES = 40;

export function pageOf<Row>(rows: readonly Row[], page: number): Row[] {
  return rows.slice(page * ROWS_PER_PAGE, (page + 1) * ROWS_PER_PAGE);
}
