// Empties a queue against a ministry that answers at once, beside the tuned Python loop.
import pMap from "p-map";
import { type MadeUp, SECRET_KEY } from "../../cli/demo/campaign.ts";
import { codeCipher } from "../../scripts/lib/ministry/card_code.ts";
import { serveInstantly } from "../instant_ministry.ts";
import { findPeer, IN_FLIGHT, type PeerRun } from "../peer.ts";
import { type Timed, timedRun } from "../row.ts";
import { onStage, type Stage } from "../stage.ts";
import { highest, median, type NotedRow, RUNS, shown } from "../table.ts";

const beside = "the tuned Python loop";

export function invoices(): Promise<NotedRow> {
  return drain("20,000 invoices, instant replies", "verify_invoices", (stage) => stage.invoices(20_000), 3);
}

export function carriers(): Promise<NotedRow> {
  return drain("5,000 carriers that share a salt", "validate_carriers", (stage) => stage.carriers(5000), 3);
}

/** Deriving a key for each record is nearly all the work on both sides, so fewer records tell the rate. */
export function randomSalts(): Promise<NotedRow> {
  const cipher = codeCipher(SECRET_KEY);
  const resealed = async (record: MadeUp): Promise<MadeUp> => {
    const code = await cipher.decrypt(Buffer.from(String(record.data.card_encrypt), "base64"));
    return { ...record, data: { ...record.data, card_encrypt: await cipher.encrypt(String(code)) } };
  };
  return drain("500 carriers with random salts", "validate_carriers", (stage) =>
    pMap(stage.carriers(500), resealed, { concurrency: 4 }),
  );
}

/** The ratio is of the two whole processes. */
async function drain(
  work: string,
  flow: string,
  make: (stage: Stage) => MadeUp[] | Promise<MadeUp[]>,
  times?: number,
): Promise<NotedRow> {
  const peer = await findPeer();
  if (typeof peer === "string") return { work, beside, skipped: peer };
  return onStage(async (stage) => {
    const records = await make(stage);
    // The peer's library sends version 1.0 of the carrier call.
    stage.ministry.api.takesOldVersions = true;
    const stopServing = serveInstantly(stage.ministry);
    const [ours, idle, theirs]: [Timed[], Timed[], PeerRun[]] = [[], [], []];
    for (let run = 0; run < RUNS; run++) {
      const database = await stage.load(records);
      ours.push(await timedRun(flow, { limit: records.length }, database.resources));
      await stage.verify(database, records);
      idle.push(await timedRun(flow, {}, database.resources));
      theirs.push(await peer(stage, "tuned", records));
    }
    stopServing();
    const middle = (runs: Timed[]): number => median(runs.map(({ seconds }) => seconds));
    const [whole, startUp, theirWhole] = [middle(ours), middle(idle), middle(theirs)];
    const loop = median(theirs.map(({ loopSeconds }) => loopSeconds));
    return {
      work: `${work}, ${IN_FLIGHT} in flight`,
      beside,
      ours: { value: records.length / whole, unit: "a second, start-up included" },
      theirs: { value: records.length / theirWhole, unit: "a second, start-up included" },
      ratio: theirWhole / whole,
      target: times ? `${times} times its rate` : "none",
      met: theirWhole / whole >= (times ?? 0),
      peakMb: highest(ours.map(({ peakMb }) => peakMb)),
      notes: [
        `both without start-up (ours less a run with nothing due): ${shown(whole - startUp)} s and ${shown(loop)} s, ratio ${shown(loop / (whole - startUp))}`,
        `medians of ${RUNS}, taking turns; the loop's peak: ${shown(highest(theirs.map(({ peakMb }) => peakMb)))} MB`,
      ],
    };
  });
}
