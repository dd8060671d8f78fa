// What a reviewer waits for in the console, beside the least that a job with MongoDB can cost.
import { setTimeout } from "node:timers/promises";
import { CALLS } from "../../app/calls.ts";
import { APP } from "../../cli/build/app.ts";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { DEFAULT_STATUS_WORDS } from "../../scripts/lib/records/invoice_store.resource.ts";
import { hasWindmill, NO_WINDMILL, onWindmill, type Windmill } from "../engines.ts";
import { onStage, type Stage } from "../stage.ts";
import { median, type NotedRow, shown } from "../table.ts";
import { deployBareJob } from "./submit.ts";

const [RECORDS, IN_REVIEW] = [1_000_000, 5000];
const [WARM_UP, TURNS] = [4, 21];
const beside = "a job that imports the libraries and connects";
const WORK = { list: "A page of the console's review list", decide: "A decision in the console" };

export async function consoleRows(): Promise<NotedRow[]> {
  if (!hasWindmill) return Object.values(WORK).map((work) => ({ work, beside, skipped: NO_WINDMILL }));
  return onWindmill((windmill) => onStage((stage) => measure(windmill, stage)));
}

async function measure(windmill: Windmill, stage: Stage): Promise<NotedRow[]> {
  const gov = { status: DEFAULT_STATUS_WORDS.needs_review, reason: "other_status" };
  const database = await stage.load(
    Array.from({ length: IN_REVIEW }, () => stage.campaign.submit("", stage.campaign.issued(), { gov })),
  );
  await stage.fill(database, RECORDS - IN_REVIEW, { letters: "ZZ", day: daysAgo(10), status: "approved" });
  await windmill.use(database.resources);
  const bare = await deployBareJob(windmill);
  const nothing = {
    path: `${bare}_not`,
    summary: "",
    description: "",
    language: "bun",
    lock: "{}\n//bun.lock\n<empty>",
  };
  await windmill.call("POST", "scripts/create", { ...nothing, content: "export function main() {}" });

  const times: Record<string, number[]> = {};
  /** Starts a job and polls for its result, as Windmill's page does for an app. */
  async function timed<Result>(name: string, address: string, body: object): Promise<Result> {
    const began = performance.now();
    const id = await windmill.call("POST", address, body);
    for (;;) {
      const { completed, success, result } = await windmill.call("GET", `jobs_u/completed/get_result_maybe/${id}`);
      if (completed && !success) throw new Error(`${name} failed: ${JSON.stringify(result)}`);
      if (completed) {
        times[name] = [...(times[name] ?? []), performance.now() - began];
        return result;
      }
      await setTimeout(20);
    }
  }
  const inApp = <Result>(component: keyof typeof WORK, args: object): Promise<Result> =>
    timed(component, `apps_u/execute_component/${APP}`, {
      component,
      path: `script/f/fantail/${CALLS[component].script}`,
      args,
    });

  for (let turn = 0; turn < WARM_UP + TURNS; turn++) {
    const { total, records } = await inApp<{ total: number; records: { id: string }[] }>("list", { limit: 20 });
    if (total !== IN_REVIEW - turn) throw new Error(`${total} records are in review after ${turn} decisions.`);
    await inApp("decide", { action: turn % 2 ? "approve" : "reject", ids: [records[0]?.id] });
    await timed("bare", `jobs/run/p/${bare}`, { store: "$res:f/fantail/invoice_store" });
    await timed("nothing", `jobs/run/p/${nothing.path}`, {});
  }
  const usual = (name: string): number => median(times[name]?.slice(WARM_UP) ?? []);
  return Object.entries(WORK).map(([name, work]) => ({
    work,
    beside,
    ours: { value: usual(name), unit: "ms" },
    theirs: { value: usual("bare"), unit: "ms" },
    ratio: usual(name) / usual("bare"),
    target: "2 times its time at most",
    met: usual(name) <= 2 * usual("bare"),
    notes: [
      `${shown(IN_REVIEW)} in review among ${shown(RECORDS)}; medians of ${TURNS} calls, taking turns`,
      `a job that does nothing at all: ${shown(usual("nothing"))} ms`,
    ],
  }));
}
