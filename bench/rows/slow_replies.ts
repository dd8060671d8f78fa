// Whether every place in flight stays filled when replies are slow and uneven.
import { findPeer, IN_FLIGHT } from "../peer.ts";
import { timedRun } from "../row.ts";
import { onStage } from "../stage.ts";
import type { NotedRow } from "../table.ts";

const [USUAL_MS, SLOW_MS, ONE_IN] = [200, 3000, 20];
const MEAN_SECONDS = (USUAL_MS * (ONE_IN - 1) + SLOW_MS) / ONE_IN / 1000;
const INVOICES = 2000;
/** The chunked loop would take twenty minutes over them all. */
const LOOP_INVOICES = 60;

export function slowReplies(): Promise<NotedRow[]> {
  return onStage(async (stage) => {
    const { ministry } = stage;
    const records = stage.invoices(INVOICES);
    ministry.misbehave = () => ({ delayMs: ministry.calls.length % ONE_IN === ONE_IN / 2 ? SLOW_MS : USUAL_MS });
    const database = await stage.load(records);
    const { seconds, peakMb } = await timedRun("verify_invoices", {}, database.resources);
    await stage.verify(database, records);

    const work = `2,000 replies of 200 ms, one in twenty taking 3 s, ${IN_FLIGHT} in flight`;
    const ours = { value: INVOICES / seconds, unit: "a second, start-up included" };
    const against = (beside: string, rate: number, least: number, target: string): NotedRow => {
      const ratio = ours.value / rate;
      return {
        work,
        beside,
        ours,
        theirs: { value: rate, unit: "a second" },
        ratio,
        target,
        met: ratio >= least,
        peakMb,
      };
    };
    const limit = against("the limit, in flight ÷ mean latency", IN_FLIGHT / MEAN_SECONDS, 0.9, "0.9 of the limit");
    const beside = `the chunked Python loop, on ${LOOP_INVOICES} invoices`;
    const peer = await findPeer();
    if (typeof peer === "string") return [limit, { work, beside, skipped: peer }];
    const { loopSeconds } = await peer(stage, "chunked", records.slice(0, LOOP_INVOICES));
    return [limit, against(beside, LOOP_INVOICES / loopSeconds, 10, "10 times its rate")];
  });
}
