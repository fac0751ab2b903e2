/** A runner that merges all files into one list has each file's process announce itself with this. */
export const FILE_MARK = 'Test file: ';

/** A file that reports no tests appears as one test, named by its absolute or relative path. */
export function namesFile(title: string, file: string | undefined): boolean {
  // TAP doubles the backslashes of Windows.
  const slashed = (path: string) => `/${path}`.replace(/[\\/]+/g, '/');
  return file !== undefined && slashed(file).endsWith(slashed(title));
}
