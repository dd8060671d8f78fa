import { appendFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { inScratchFolder, type Row, type Timed, timed, timedRun } from "../row.ts";
import { highest, median, RUNS } from "../table.ts";

const BYTES = 500e6;
const BLOCK_ROWS = 50_000;
const PYTHON = `
import csv, sys
with open(sys.argv[1], newline="", encoding="utf-8") as file:
    print(sum(1 for _ in csv.reader(file)) - 1)
`;

export async function measure(): Promise<Row[]> {
  const [work, beside] = ["count_rows on 500 MB with quoted fields", "Python's csv module"];
  if (!(await timed("python3", ["--version"]).catch(() => false)))
    return [{ work, beside, skipped: "There is no python3." }];

  return inScratchFolder(async (root) => {
    const file = join(root, "large.csv");
    const rows = await writeLarge(file);
    const [ours, theirs]: [Timed[], Timed[]] = [[], []];
    for (let run = 0; run < RUNS; run++) {
      const own = await timedRun<{ rows: number }>(
        "count_rows",
        { path: "large.csv" },
        { "f/fantail/file_root": { path: root } },
      );
      const peer = await timed("python3", ["-c", PYTHON, file]);
      if (own.result.rows !== rows || Number(peer.output) !== rows) throw new Error(`A count is not ${rows}.`);
      ours.push(own);
      theirs.push(peer);
    }
    const seconds = (runs: Timed[]): number => median(runs.map((run) => run.seconds));
    const ratio = seconds(theirs) / seconds(ours);
    const peakMb = highest(ours.map((run) => run.peakMb));
    return [
      {
        work,
        beside,
        ours: { value: seconds(ours), unit: "s, start-up included" },
        theirs: { value: seconds(theirs), unit: "s" },
        ratio,
        target: "2 times its speed, under 150 MB",
        met: ratio >= 2 && (peakMb ?? 0) < 150,
        peakMb,
      },
    ];
  });
}

/** Gives the number of data rows. */
async function writeLarge(file: string): Promise<number> {
  const lineOf = (n: number): string =>
    `"2024-06-17","${n}","${n}. 가상 대여소, ${n % 9}번출구","${n % 50 ? "정기권" : 'two\nlines, ""quoted""'}",${n % 7},${n / 3}\r\n`;
  const block = Buffer.from(Array.from({ length: BLOCK_ROWS }, (_, n) => lineOf(n)).join(""));
  const blocks = Math.ceil(BYTES / block.length);
  await writeFile(file, "day,id,name,type,uses,metres\r\n");
  for (let written = 0; written < blocks; written++) await appendFile(file, block);
  return blocks * BLOCK_ROWS;
}
