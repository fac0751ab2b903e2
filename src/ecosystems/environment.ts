/** What an ecosystem's tests need beside the files of a tree. */
export interface Environment {
  /** The files that declare a project. */
  manifest: RegExp;
}
