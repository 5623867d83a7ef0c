/** The keys that occur more than once. Kafka refuses every mention of those. */
export function repeated(keys: Iterable<string>): Set<string> {
  const seen = new Set<string>();
  const again = new Set<string>();
  for (const key of keys) (seen.has(key) ? again : seen).add(key);
  return again;
}
