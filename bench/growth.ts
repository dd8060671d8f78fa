// Times flows on a small input and on a larger one, through `fantail run` and through Windmill.
import { type Engine, hasWindmill, local, NO_WINDMILL, onWindmill, type Ran } from "./engines.ts";
import { onStage, type Stage } from "./stage.ts";
import { highest, median, type NotedRow, peakOf, RUNS, shown } from "./table.ts";

/** A job on one item should take no longer beside more data; this much is left for noise. */
const NOISE = 1.5;

interface Timing extends Pick<Ran, "seconds" | "peakMb"> {
  /** How many records, files or dates the job has to work through. */
  items: number;
}

export class Timer {
  readonly timings = new Map<string, Timing>();

  constructor(
    private readonly engine: Engine,
    private readonly resources: object,
  ) {}

  /**
   * `label` starts with the flow's name. `expected` is a piece of the result that shows the work done. Jobs on one item
   * are short, so they are repeated.
   */
  async time(label: string, items: number, expected: string, args: () => object | Promise<object>): Promise<void> {
    const runs: Ran[] = [];
    for (let run = 0; run < (items === 1 ? RUNS : 1); run++) {
      const ran = await this.engine.run(label.split(" ")[0] as string, await args(), this.resources);
      const result = JSON.stringify(ran.result);
      if (!result.includes(expected)) throw new Error(`${label} gave no ${expected}: ${result.slice(0, 1000)}`);
      runs.push(ran);
    }
    const peakMb = highest(runs.map((ran) => ran.peakMb));
    this.timings.set(label, { items, seconds: median(runs.map(({ seconds }) => seconds)), peakMb });
  }
}

export type TimeAll = (engine: Engine, stage: Stage, size: number) => Promise<Timer>;

/** `timeAll` is run at size 1, and at size `times`. */
export async function growthRows(timeAll: TimeAll, times: number): Promise<NotedRow[]> {
  const compare = (engine: Engine): Promise<NotedRow[]> =>
    onStage(async (stage) => {
      // On Windmill, a script's first job installs and bundles it.
      if (engine !== local) await timeAll(engine, stage, 1);
      const [small, large] = [await timeAll(engine, stage, 1), await timeAll(engine, stage, times)];
      return [...large.timings].map(([label, ours]) => {
        const theirs = small.timings.get(label) as Timing;
        const most = Math.max(NOISE, ours.items / theirs.items);
        return {
          work: `${label} through ${engine.name}, on ${shown(ours.items)}`,
          beside: `on ${shown(theirs.items)}, with 1/${times} of the data${peakOf(theirs)}`,
          ours: { value: ours.seconds, unit: "s" },
          theirs: { value: theirs.seconds, unit: "s" },
          ratio: ours.seconds / theirs.seconds,
          target: `${shown(most)} times the time at most`,
          met: ours.seconds <= most * theirs.seconds,
          peakMb: ours.peakMb,
        };
      });
    });
  const rows = await compare(local);
  if (hasWindmill) return [...rows, ...(await onWindmill(compare))];
  return [...rows, { work: "The same on Windmill", beside: "", skipped: NO_WINDMILL }];
}
