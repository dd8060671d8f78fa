/**
 * On a machine with memory to spare, Bun lets over 100 MB of garbage gather during a long read, whatever the job's own
 * limit. The returned function is told of the items read, and spends a tenth of the time at most on collecting.
 */
export function garbageCollector(): (items: number) => void {
  // A read as short as a queue's batch needs none.
  let [untilNext, notBefore] = [10_000, 0];
  return (items) => {
    untilNext -= items;
    const began = performance.now();
    if (untilNext > 0 || began < notBefore) return;
    Reflect.get(globalThis, "Bun")?.gc(true);
    [untilNext, notBefore] = [5000, began + 10 * (performance.now() - began)];
  };
}
