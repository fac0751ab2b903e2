/** The value that `known` holds for a key, made on first use. */
export function remembered<Key, Value>(
  known: Pick<Map<Key, Value>, 'has' | 'get'> & { set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  if (!known.has(key)) known.set(key, make());
  return known.get(key)!;
}
