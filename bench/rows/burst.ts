// Launch day on Windmill: many submissions at once, while the ministry's rate is the real one or it does not answer.
import { exec } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { hasWindmill, NO_WINDMILL, onWindmill, type Windmill } from "../engines.ts";
import { type Database, onStage, type Stage } from "../stage.ts";
import { type NotedRow, shown } from "../table.ts";

const ACKNOWLEDGED = Number(process.env.FANTAIL_BENCH_BURST || 1000);
const ANSWERED = ACKNOWLEDGED / 5;
const REAL_RATE = 2;
/** Longer than the minute after which Windmill restarts a dead worker's job. */
const STALL_MS = 200_000;

export async function burst(): Promise<NotedRow | NotedRow[]> {
  if (!hasWindmill) return { work: "bursts of submissions", beside: "", skipped: NO_WINDMILL };
  return onWindmill((windmill) =>
    onStage(async (stage) => {
      const launch = new Launch(windmill, stage);
      return [...(await launch.synchronous()), await launch.asynchronous()];
    }),
  );
}

class Launch {
  constructor(
    private readonly windmill: Windmill,
    private readonly stage: Stage,
  ) {}

  async synchronous(): Promise<NotedRow[]> {
    await this.rate(12, "healthy");
    const idle = await this.rate(ANSWERED, "not needed");
    const rows: NotedRow[] = [];
    for (const ministry of ["healthy", "hanging"] as const) {
      const rate = await this.rate(ANSWERED, ministry);
      rows.push({
        work: `${ANSWERED} synchronous submissions at once, with the ministry ${ministry}`,
        beside: "when no call is due",
        ours: { value: rate, unit: "answers a second" },
        theirs: { value: idle, unit: "answers a second" },
        ratio: rate / idle,
        target: "0.8 of its rate",
        met: rate >= 0.8 * idle,
        notes: [`${this.stage.ministry.calls.length} calls were made, at ${REAL_RATE} a second at most`],
      });
    }
    return rows;
  }

  async asynchronous(): Promise<NotedRow> {
    const { records } = await this.open("hanging");
    const began = performance.now();
    await this.send("submit_invoice_async", ACKNOWLEDGED);
    const acknowledgedIn = (performance.now() - began) / 1000;
    const kill = process.env.FANTAIL_TEST_KILL_WORKER;
    let [stored, grewAt, isKilled] = [0, performance.now(), false];
    while (stored < ACKNOWLEDGED && performance.now() - grewAt < STALL_MS) {
      await setTimeout(250);
      const count = await records.countDocuments();
      if (count > stored) [stored, grewAt] = [count, performance.now()];
      if (kill && !isKilled && stored >= ACKNOWLEDGED / 4) isKilled = Boolean(await promisify(exec)(kill));
    }
    return {
      work: `${shown(ACKNOWLEDGED)} submissions at once to the asynchronous route, with the ministry hanging`,
      beside: "acknowledged",
      ours: { value: stored, unit: "stored" },
      theirs: { value: ACKNOWLEDGED, unit: `in ${shown(acknowledgedIn)} s` },
      ratio: stored / ACKNOWLEDGED,
      target: "all stored",
      met: stored === ACKNOWLEDGED,
      notes: [
        `the last was stored after ${shown((grewAt - began) / 1000)} s`,
        isKilled ? "a worker was killed on the way" : "no worker was killed: set FANTAIL_TEST_KILL_WORKER",
      ],
    };
  }

  private async rate(count: number, ministry: "healthy" | "hanging" | "not needed"): Promise<number> {
    const { records } = await this.open(ministry);
    const began = performance.now();
    // Nothing is asked about an invoice of today.
    await this.send("submit_invoice", count, ministry === "not needed" ? { day: daysAgo(0) } : {});
    const seconds = (performance.now() - began) / 1000;
    if ((await records.countDocuments()) !== count) throw new Error(`Not all of ${count} submissions were stored.`);
    return count / seconds;
  }

  private async open(ministry: string): Promise<Database> {
    const database = await this.stage.load([]);
    database.resources["f/fantail/tw_einvoice"].requests_per_second = REAL_RATE;
    this.stage.ministry.misbehave = () => (ministry === "hanging" ? "hang" : undefined);
    await this.windmill.use(database.resources);
    return database;
  }

  private async send(route: string, count: number, more: { day?: string } = {}): Promise<void> {
    const posts = Array.from({ length: count }, (_, at) => {
      const { number, day, random } = this.stage.campaign.issued(more);
      const shopper = { name: `Shopper ${at}`, email: `shopper${at}@example.com`, phone: `09${10_000_000 + at}` };
      return this.windmill.post(route, { inv_num: number, inv_date: day, random_number: random, ...shopper });
    });
    await Promise.all(posts);
  }
}
