/** A runner that merges all files into one list has each file's process announce itself with this. */
export const FILE_MARK = 'Test file: ';

/** A file that reports no tests appears as one test, named by its absolute or relative path. */
export function namesFile(title: string, file: string | undefined): boolean {
  return file !== undefined && (file === title || file.endsWith(`/${title}`) || file.endsWith(`\\${title}`));
}
