// What a shopper waits for submit_invoice's webhook, beside the least that a job with MongoDB can cost.
import { hasWindmill, NO_WINDMILL, onWindmill, type Windmill } from "../engines.ts";
import { onStage, type Stage } from "../stage.ts";
import { median, type NotedRow, shown } from "../table.ts";

const [WARM_UP, CALLS] = [6, 31];
const work = "submit_invoice on Windmill";
const beside = "a job that imports the libraries and connects";

const BARE = "f/fantail/only_connects";
const BARE_CODE = `import ky from "ky";
import { MongoClient } from "mongodb";
import pMap from "p-map";
import * as z from "zod";

export async function main(store: { uri: string }) {
  const client = await new MongoClient(store.uri).connect();
  await client.close();
  return [typeof ky, typeof pMap, z.string().parse("connected")];
}`;

export async function submit(): Promise<NotedRow> {
  if (!hasWindmill) return { work, beside, skipped: NO_WINDMILL };
  return onWindmill((windmill) => onStage((stage) => measure(windmill, stage)));
}

/** Gives its path. */
export async function deployBareJob(windmill: Windmill): Promise<string> {
  const { lock } = await windmill.call("GET", "scripts/get/p/f/fantail/webhooks/store_invoice");
  const script = { path: BARE, summary: "", description: "", language: "bun", content: BARE_CODE, lock };
  await windmill.call("POST", "scripts/create", script);
  return BARE;
}

async function measure(windmill: Windmill, stage: Stage): Promise<NotedRow> {
  await windmill.use((await stage.load([])).resources);
  await deployBareJob(windmill);
  const post = async (address: string, body: object, expected: string): Promise<number> => {
    const began = performance.now();
    const answer = JSON.stringify(await windmill.call("POST", `jobs/run_wait_result/${address}`, body));
    if (!answer.includes(expected)) throw new Error(`${address} answered ${answer}`);
    return performance.now() - began;
  };

  const [ours, theirs]: [number[], number[]] = [[], []];
  for (let call = 0; call < WARM_UP + CALLS; call++) {
    const { number, day, random } = stage.campaign.issued();
    const form = { inv_num: number, inv_date: day, random_number: random, email: "shopper@example.com" };
    ours.push(await post("f/f/fantail/submit_invoice", form, '"approved"'));
    theirs.push(await post(`p/${BARE}`, { store: "$res:f/fantail/invoice_store" }, '"connected"'));
  }
  const [submitted, connected] = [median(ours.slice(WARM_UP)), median(theirs.slice(WARM_UP))];
  return {
    work,
    beside,
    ours: { value: submitted, unit: "ms" },
    theirs: { value: connected, unit: "ms" },
    ratio: submitted / connected,
    target: "2 times its time at most",
    met: submitted <= 2 * connected,
    notes: [
      `medians of ${CALLS} synchronous calls, taking turns; each invoice is stored, checked and approved`,
      `the slowest: ${shown(Math.max(...ours.slice(WARM_UP)))} ms and ${shown(Math.max(...theirs.slice(WARM_UP)))} ms`,
    ],
  };
}
