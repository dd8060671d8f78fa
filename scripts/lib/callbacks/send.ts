// One run of the queue of callbacks. A post takes little of a worker, so one job does it all.
import * as z from "zod";
import { idOf } from "../mongo/ids.ts";
import { SetupError } from "../platform/errors.ts";
import { readInput } from "../platform/input.ts";
import { type Report, report } from "../platform/report.ts";
import { alertRecoveredRun } from "../platform/run_alerts.ts";
import { api } from "../platform/windmill.ts";
import { workBatch } from "../queue/batch.ts";
import { fetchDue } from "../queue/fetch.ts";
import { type Summary, summarize, type Wording } from "../queue/summary.ts";
import { throwIfFailed } from "../queue/tally.ts";
import { refuseMissingCollection } from "../records/shape.ts";
import type { Store } from "../records/store.ts";
import { type Callback, callback } from "./callback.resource.ts";
import { openOutbox, outboxWorker } from "./outbox.ts";
import { FAILURES, post } from "./post.ts";

const RESOURCE = "f/fantail/callback";

const WORDING: Wording = {
  did: "Posted the events of",
  stays: "waiting",
  isWaiting: true,
  order: ["delivered", "waiting", "unchanged"],
  meaningOf: (reason) => FAILURES[String(reason)] ?? "",
};

export interface Sending {
  dry_run: boolean;
  limit: number;
  concurrency: number;
  request_timeout: number;
}

export async function sendCallbacks(store: Store, input: Sending): Promise<Partial<Summary> & Report> {
  const server = await readCallback();
  if (!server) return report(`Nothing was posted, since there is no resource ${RESOURCE}. Events are kept for it.`, {});
  await refuseMissingCollection(store);
  const outbox = await openOutbox(store, input.dry_run);
  const { batches, ...plan } = await fetchDue(outbox, { ...input, batch_size: input.limit, parallelism: 1 });
  const worker = await outboxWorker(store, outbox, (event) => post(server, event, store.now(), input.request_timeout));
  const result = await workBatch(outbox, async () => worker, batches.flat().map(idOf), input);
  throwIfFailed([result]);
  if (result.answered > 0) await alertRecoveredRun();
  return summarize(outbox, WORDING, plan, [result]);
}

/** It is optional, and a flow that names a missing resource fails before its step starts. */
async function readCallback(): Promise<Callback | undefined> {
  const stored = await api<unknown>(`resources/get_value/${RESOURCE}`).catch((error) => {
    if (error instanceof SetupError) return undefined;
    throw error;
  });
  if (!stored) return undefined;
  const value = await api<unknown>(`resources/get_value_interpolated/${RESOURCE}`);
  return readInput(z.object({ callback }), { callback: value }).callback;
}
