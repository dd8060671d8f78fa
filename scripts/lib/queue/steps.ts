// The bodies of a queue's scripts: fetch, one batch, one record.

import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { idOf } from "../mongo/ids.ts";
import { InputError } from "../platform/errors.ts";
import { type Desk, openDesk, type Queue } from "../records/desk.ts";
import type { StoreSettings } from "../records/invoice_store.resource.ts";
import { kindOf } from "../records/record.ts";
import { recordById, refuseMissingCollection, type Store, withStore } from "../records/store.ts";
import { Batch, type Pace } from "./batch.ts";
import type { Checker } from "./checker.ts";
import { type FetchOptions, fetchDue, wakeCorrected } from "./fetch.ts";
import type { Plan, RunInput } from "./inputs.ts";
import { type Standing, standingOf } from "./standing.ts";
import { type BatchResult, throwIfFailed } from "./tally.ts";

export type Fetched = Plan & { batches: string[][] };

interface StoreInput {
  invoice_store: StoreSettings;
  dry_run: boolean;
}

export function fetchStep(
  queue: Queue,
  input: StoreInput & FetchOptions,
  choose: (desk: Desk) => Partial<FetchOptions> = () => ({}),
): Promise<Fetched> {
  return withStore(input.invoice_store, async (store) => {
    await refuseMissingCollection(store);
    const desk = await openDesk(store, queue, { dryRun: input.dry_run });
    return fetchDue(desk, { ...input, ...choose(desk) });
  });
}

export function batchStep(
  queue: Queue,
  input: StoreInput & Pace & { tw_einvoice: Account; ids: string[]; run?: RunInput },
  checker: (desk: Desk) => Checker,
): Promise<BatchResult> {
  return withStore(input.invoice_store, async (store) => {
    const run = input.run && { id: input.run.id, started_at: new Date(input.run.started_at) };
    const desk = await openDesk(store, queue, { run, dryRun: input.dry_run });
    const result = await new Batch(desk, input.tw_einvoice, checker(desk), input).work(
      [...new Set(input.ids)].map(idOf),
    );
    // In a flow, the last step judges the batches together.
    if (!run) throwIfFailed([result]);
    return result;
  });
}

/** Checks one record if it is due, and says where it then stands. */
export async function checkOne(
  store: Store,
  queue: Queue,
  input: Omit<Pace, "concurrency"> & { tw_einvoice: Account; id: string; dry_run: boolean },
  checker: (desk: Desk) => Checker,
): Promise<Standing> {
  const record = await recordById(store, input.id);
  if (kindOf(record) !== queue.kind) throw new InputError("id", `this record is no ${queue.kind}`);
  const desk = await openDesk(store, queue, { dryRun: input.dry_run });
  if (record.fantail?.check && !desk.dryRun) await wakeCorrected(desk, record._id);
  const result = await new Batch(desk, input.tw_einvoice, checker(desk), { ...input, concurrency: 1 }).work([
    record._id,
  ]);
  throwIfFailed([result]);
  const [checked] = result.records;
  if (desk.dryRun && checked && checked.status !== "skipped") return standingOf(store, record, checked);
  return standingOf(store, await recordById(store, input.id));
}
