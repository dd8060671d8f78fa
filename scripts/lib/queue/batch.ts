// Works through one batch of a queue: the feeder's tasks go through the circuit breaker, and their outcomes to the writer.
import type { ObjectId } from "mongodb";
import { idText } from "../mongo/ids.ts";
import { progress } from "../platform/progress.ts";
import { CircuitBreaker } from "./breaker.ts";
import type { QueueContext, Queued } from "./context.ts";
import { Feeder } from "./feeder.ts";
import { RENEW_EVERY_MS, readRecords } from "./leases.ts";
import { type BatchResult, Tally } from "./tally.ts";
import type { Result, Task, Worker } from "./worker.ts";
import { Writer } from "./writer.ts";

export interface BatchOptions {
  concurrency: number;
  /** Someone waits for the answer, so the job asks only a healthy service. */
  isImpatient?: boolean;
}

/** `workerFor` gets the signal that tells it to make no more calls. */
export async function workBatch<Item extends Queued, Outcome extends Result<Item>>(
  context: QueueContext<Item>,
  workerFor: (stop: AbortSignal) => Promise<Worker<Item, Outcome>>,
  ids: ObjectId[],
  { concurrency, isImpatient = false }: BatchOptions,
): Promise<BatchResult> {
  const stopper = new AbortController();
  const { signal } = stopper;
  const stop = (error: unknown): void => stopper.abort(error);
  const worker = await workerFor(signal);
  const [tally, showProgress] = [new Tally(), progress(`${context.noun}s done`, context.run)];
  const skipped: Item[] = [];
  const count = (result: Result<Item>): void => {
    if (result.status === "skipped" && !context.dryRun) skipped.push(result.record);
    else tally.add(result);
  };
  const writer = new Writer<Outcome>(async (outcomes) => {
    const [results] = await Promise.all([worker.write(outcomes), breaker.noteAnswers()]);
    for (const result of results) {
      count(result);
      feeder.written(result.record);
    }
    showProgress(tally.done, ids.length);
  }, stop);
  const feeder = new Feeder(context, worker, writer, count);
  const outlet = { add: (outcome: Outcome) => writer.add(outcome), flush: () => writer.flush(), stopper };
  const breaker = new CircuitBreaker(context, worker, outlet, isImpatient);
  const workThrough = async (tasks: AsyncGenerator<Task<Item, Outcome>>): ReturnType<typeof breaker.finish> => {
    const lane = async (): Promise<void> => {
      for await (const task of tasks) await breaker.call(task);
    };
    await Promise.all(Array.from({ length: concurrency }, () => lane().catch(stop)));
    await feeder.idle();
    const calls = await breaker.finish();
    await writer.flush();
    return calls;
  };

  await breaker.open();
  // A failed renewal is no fault yet: an outcome's write checks the lease.
  const heartbeat = setInterval(() => feeder.renewLeases().catch(() => {}), RENEW_EVERY_MS);
  const interrupt = (): void =>
    stop(new Error("The job was interrupted. What it had not begun waits for the next run."));
  process.once("SIGINT", interrupt);
  try {
    let calls = await workThrough(feeder.tasks(ids, concurrency, signal));
    if (feeder.deferred.size > 0) calls = await workThrough(feeder.deferredTasks(concurrency, signal));
    await feeder.giveBack();
    if (signal.aborted) {
      await breaker.stopRun(signal.reason);
      throw signal.reason;
    }
    // Another batch of this run may have written them since.
    const idsSkipped = skipped.map(({ _id }) => _id);
    const stored = new Map((await readRecords(context, idsSkipped)).map((record) => [idText(record._id), record]));
    for (const record of skipped) tally.add(worker.resultOf(stored.get(idText(record._id)) ?? record));
    return { ...tally.result, ...calls };
  } finally {
    process.off("SIGINT", interrupt);
    clearInterval(heartbeat);
    await writer.flush();
  }
}
