// A million registrations from a file, beside the script that a team would write, which checks nothing.
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { xlsxOf } from "../../scripts/lib/campaigns/export_xlsx.ts";
import { messageOf } from "../../scripts/lib/platform/errors.ts";
import { pythonWith } from "../peer.ts";
import { inScratchFolder, type Timed, timed, timedRun } from "../row.ts";
import { onStage, type Stage } from "../stage.ts";
import { type NotedRow, peakOf, shown } from "../table.ts";

const ROWS = Number(process.env.FANTAIL_BENCH_ROWS || 1_000_000);
const HEADERS = ["發票號碼", "發票日期", "隨機碼", "姓名", "手機", "Email"];
const PACKAGES = ["pandas==3.1.2", "pymongo==4.20.3", "openpyxl==3.1.5"];
const beside = "pandas and insert_many";
const PYTHON = `
import sys, datetime, pandas, pymongo
file, uri, database = sys.argv[1:]
table = (pandas.read_excel if file.endswith("xlsx") else pandas.read_csv)(file, dtype=str)
now = datetime.datetime.now(datetime.timezone.utc)
pymongo.MongoClient(uri)[database].Data.insert_many([
    {"tag": "invoice_paper", "created_timestamp": now, "updated_timestamp": now, "data": {
        "invNum": number, "invDate": day, "random_number": random, "name": name, "phone": phone, "email": email,
        "gov": {"status": "審查中", "gov_status": "等待查詢中", "error_msg": ""}}}
    for number, day, random, name, phone, email in table.values.tolist()], ordered=False)
`;

export async function importInvoices(): Promise<NotedRow[]> {
  const python = await pythonWith("pandas", PACKAGES).catch((error) => new Error(messageOf(error)));
  if (python instanceof Error) return [{ work: "import_invoices", beside, skipped: python.message }];
  return inScratchFolder(async (root) => {
    // Given an iterable, Bun's writeFile can pad the file with NULs.
    await pipeline(csv(), createWriteStream(join(root, "rows.csv")));
    const columns = HEADERS.map((name) => ({ name, width: 12 }));
    await pipeline(xlsxOf(columns, batches()), createWriteStream(join(root, "rows.xlsx")));
    const rows: NotedRow[] = [];
    for (const file of ["rows.csv", "rows.xlsx"])
      rows.push(await onStage((stage) => measure(stage, python, root, file)));
    return rows;
  });
}

async function measure(stage: Stage, python: string, root: string, path: string): Promise<NotedRow> {
  const into = async (side: "fantail" | "peer", load: (name: string, resources: object) => Promise<Timed>) => {
    const { name, records, resources } = await stage.load([], side);
    const run = await load(name, resources);
    const stored = await records.estimatedDocumentCount();
    if (stored !== ROWS) throw new Error(`${stored} of ${ROWS} rows were stored.`);
    await records.drop();
    return run;
  };
  const pandas = (name: string): Promise<Timed> => timed(python, ["-c", PYTHON, join(root, path), stage.uri, name]);
  const ours = await into("fantail", (_, resources) =>
    timedRun("import_invoices", { path }, { ...resources, "f/fantail/file_root": { path: root } }),
  );
  const theirs = await into("fantail", pandas);
  const bare = path.endsWith("csv") && (await into("peer", pandas));
  const ratio = theirs.seconds / ours.seconds;
  return {
    work: `import_invoices on ${shown(ROWS)} rows of ${path.slice(5)}`,
    beside,
    ours: { value: ours.seconds, unit: "s, start-up included" },
    theirs: { value: theirs.seconds, unit: `s${peakOf(theirs)}` },
    ratio,
    target: "its speed at least, under 256 MB",
    met: ratio >= 1 && (ours.peakMb ?? 0) < 256,
    peakMb: ours.peakMb,
    notes: [
      "both write to a collection with the indexes that verify_invoices needs; fantail adds its unique one for repeats",
      ...(bare ? [`pandas into a collection with no index: ${shown(bare.seconds)} s`] : []),
    ],
  };
}

/** Invoice numbers come in no order, as shoppers send them. */
function* batches(): Generator<string[][]> {
  const days = Array.from({ length: 60 }, (_, at) => daysAgo(at + 3));
  const rowOf = (at: number): string[] => [
    `AB${10_000_000 + ((at * 7_654_321) % 89_999_989)}`,
    days[at % days.length] as string,
    String((at * 37) % 10_000).padStart(4, "0"),
    `王小明${at % 1000}`,
    `09${10_000_000 + at}`,
    `shopper${at}@example.com`,
  ];
  for (let first = 0; first < ROWS; first += 10_000) {
    yield Array.from({ length: Math.min(10_000, ROWS - first) }, (_, at) => rowOf(first + at));
  }
}

function* csv(): Generator<string> {
  yield `${HEADERS}\r\n`;
  for (const rows of batches()) yield `${rows.join("\r\n")}\r\n`;
}
