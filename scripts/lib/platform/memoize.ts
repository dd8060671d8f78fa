const MOST_KEPT = 1000;

/** Keeps a pure function's latest results. A campaign's records share a few days, and its older carriers one salt. */
export function memoize<Key extends string | number, Result>(work: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    if (results.has(key)) return results.get(key) as Result;
    if (results.size >= MOST_KEPT) results.clear();
    const result = work(key);
    results.set(key, result);
    return result;
  };
}
