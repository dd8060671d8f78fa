// Four processes that share one account's rate through MongoDB, as the stand-in sees their calls arrive.
import { timedRun } from "../row.ts";
import { onStage } from "../stage.ts";
import { highest, type NotedRow } from "../table.ts";

const [RATE, JOBS, INVOICES] = [50, 4, 1500];

export function sharedRate(): Promise<NotedRow> {
  return onStage(async (stage) => {
    const records = stage.invoices(INVOICES);
    const database = await stage.load(records);
    database.resources["f/fantail/tw_einvoice"].requests_per_second = RATE;
    const jobs = await Promise.all(
      Array.from({ length: JOBS }, (_, job) => {
        const ids = records.filter((_, index) => index % JOBS === job).map(({ _id }) => String(_id));
        return timedRun("check_invoice_batch", { ids }, database.resources);
      }),
    );
    await stage.verify(database, records);

    const times = stage.ministry.calls.map(({ at }) => at);
    const rate = ((times.length - 1) * 1000) / (Math.max(...times) - Math.min(...times));
    const busiest = Math.max(...times.map((from) => times.filter((at) => at >= from && at < from + 1000).length));
    return {
      work: `A rate limit of ${RATE} a second, shared by ${JOBS} jobs, over ${times.length} calls`,
      beside: "the limit",
      ours: { value: rate, unit: "a second, from the first call to the last" },
      theirs: { value: RATE, unit: "a second" },
      ratio: rate / RATE,
      target: "0.95 of the limit, and no second more than 10% over",
      met: rate >= 0.95 * RATE && busiest <= 1.1 * RATE,
      peakMb: highest(jobs.map(({ peakMb }) => peakMb)),
      notes: [`the busiest second, of all that begin at a call: ${busiest} calls`],
    };
  });
}
