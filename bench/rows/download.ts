import { startSeoul } from "../../cli/stand-ins/seoul.ts";
import { inScratchFolder, type Row, type Timed, timedRun } from "../row.ts";

const DATA = { service: "tbCycleRentUseDayInfo", date: "2024-06-17" };
const ROWS = 70_000;

export async function measure(): Promise<Row[]> {
  const seoul = await startSeoul();
  seoul.publish({ ...DATA, count: ROWS });
  seoul.delayMs = 200;
  const download = (options: object): Promise<Timed> =>
    inScratchFolder(async (root) => {
      const resources = { "f/fantail/file_root": { path: root }, "f/fantail/seoul_open_data": seoul.resource };
      const run = await timedRun<{ rows: number }>("download_seoul_data", { ...DATA, ...options }, resources);
      if (run.result.rows !== ROWS) throw new Error(`${run.result.rows} rows were saved, not ${ROWS}.`);
      return run;
    });
  try {
    const [ours, theirs] = [await download({}), await download({ concurrency: 1 })];
    const ratio = theirs.seconds / ours.seconds;
    return [
      {
        work: "Downloading 70,000 rows at 200 ms a page",
        beside: "one page at a time",
        ours: { value: ours.seconds, unit: "s, start-up included" },
        theirs: { value: theirs.seconds, unit: "s" },
        ratio,
        target: "3 times its speed",
        met: ratio >= 3,
        peakMb: ours.peakMb,
      },
    ];
  } finally {
    await seoul.stop();
  }
}
