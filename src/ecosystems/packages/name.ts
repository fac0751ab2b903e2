/** One spelling of a name, for registries that ignore case and separators. */
export function normalizedName(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}
