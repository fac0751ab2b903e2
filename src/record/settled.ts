/** Like `Promise.all`, but nothing is still running when it rejects. */
export async function allSettled<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
