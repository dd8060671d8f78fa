// The inputs that every queue's scripts share.
import * as z from "zod";
import { count, flag } from "../platform/fields.ts";
import { counts } from "./tally.ts";

export const dryRun = flag("Report what would happen, but change no record.");

const concurrencyHelp = "Requests in flight in each batch.";

export const fetchInputs = {
  dry_run: dryRun,
  limit: count("The most records to take in this run. The rest wait for the next.", 10_000_000).default(5000),
  batch_size: count("The most records in one job.", 100_000).default(5000),
  parallelism: count("Batches that run at once. Each takes a worker.", 100).default(2),
  concurrency: count(`${concurrencyHelp} Left empty, it makes 10 in all.`, 500).optional(),
};

export const requestTimeout = z.number().positive().max(600).default(20).describe("Seconds to wait for one reply.");

const run = z.object({
  id: z.string(),
  started_at: z.iso.datetime(),
  round: z.number().optional(),
  rounds: z.number().optional(),
});

export const recordId = z.string().trim().max(500).describe("The record's _id.");

export const batchInputs = {
  ids: z.array(z.string()).max(100_000).describe("The records' ids: one batch from the fetch step."),
  dry_run: dryRun,
  concurrency: count(concurrencyHelp, 500).default(10),
  request_timeout: requestTimeout,
  run: run
    .optional()
    .describe("The fetch step's `run`, which ties the batches of a flow together. Empty when run alone."),
};

/** What a fetch step hands on, beside its batches. */
export const plan = z.object({
  run,
  dry_run: z.boolean(),
  due: z.number(),
  /** What the step decided itself. */
  counts: counts.default([]),
  /** Due, and leased to another run. */
  held: z.number(),
  more: z.boolean(),
  parallelism: z.number(),
  concurrency: z.number(),
});

export type Plan = z.output<typeof plan>;
export type RunInput = z.output<typeof run>;
