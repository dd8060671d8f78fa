import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { usageRow } from "../../cli/stand-ins/seoul.ts";
import { PATIENTLY, scratchRoot, scratchSeoul } from "../sensors/support.ts";
import { run, start } from "../support/engine.ts";

const [service, date] = ["tbCycleRentUseDayInfo", "2024-06-17"];
const ARGS = { service, date, path: "use.csv" };
const saved = (root: string) => readFileSync(join(root, "use.csv"), "utf8");

function expectExact(root: string, count: number) {
  const rows = Array.from({ length: count }, (_, index) => Object.values(usageRow(index + 1, date)));
  const lines = [Object.keys(usageRow(1, date)), ...rows].map((cells) => `${cells.join(",")}\r\n`);
  expect(saved(root) === (count === 0 ? "" : `\uFEFF${lines.join("")}`)).toBe(true);
  expect(readdirSync(root)).toEqual(["use.csv"]);
}

describe.each(["data set", "page"])("where list_total_count is the size of the %s", (total) => {
  test.each([0, 999, 1000, 2736, 3000, 70_000])("%i rows are exact", async (count) => {
    const { seoul, root, resources } = await scratchSeoul();
    seoul.publish({ service, date, count, total });
    expect((await run("download_seoul_data", ARGS, resources)).result).toMatchObject({
      rows: count,
      path: "use.csv",
      date,
    });
    expectExact(root, count);
    expect(seoul.calls.length - Math.ceil(count / 1000)).toBeLessThanOrEqual(3 + count / 4000);
  });

  test("pages that fail, come short or claim to be past the end are asked again", async () => {
    const { seoul, root, resources } = await scratchSeoul();
    seoul.publish({ service, date, count: 6500, total });
    const mishaps = { 1: "server error", 1001: "gateway page", 2001: "reset", 3001: "no data", 4001: "short page" };
    seoul.mishap = ({ first }) =>
      seoul.calls.filter((call) => call.first === first).length <= (first === 4001 ? 2 : 1)
        ? mishaps[first]
        : undefined;
    const ended = await run("download_seoul_data", ARGS, resources);
    expectExact(root, 6500);
    expect(JSON.stringify(ended)).not.toContain(seoul.resource.api_key);
  });
});

test("a page that stays short is an error, and the old file stays", async () => {
  const { seoul, root, put, resources } = await scratchSeoul();
  put("use.csv", "old");
  seoul.publish({ service, date, count: 2736 });
  seoul.mishap = ({ first }) => (first === 2001 ? "short page" : undefined);
  const { error } = await run("download_seoul_data", { ...ARGS, overwrite: true }, resources);
  expect(error).toEqual({ name: "OutageError", message: expect.stringContaining("368 rows where 736 were due") });
  expect([saved(root), readdirSync(root)]).toEqual(["old", ["use.csv"]]);
});

test("a kill halfway leaves nothing, and a rerun is exact", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  seoul.publish({ service, date, count: 30_000 });
  seoul.mishap = ({ first }) => (first > 15_000 ? "hang" : undefined);
  const { kill } = await start("download_seoul_data", ARGS, resources);
  await vi.waitFor(() => expect(seoul.calls.length).toBeGreaterThan(20), PATIENTLY);
  await kill();
  expect(readdirSync(root)).toEqual([]);
  seoul.mishap = undefined;
  await run("download_seoul_data", ARGS, resources);
  expectExact(root, 30_000);
});

test("a file is replaced only with overwrite, and never by no rows", async () => {
  const { seoul, root, put, resources } = await scratchSeoul();
  put("use.csv", "old");
  expect((await run("download_seoul_data", ARGS, resources)).error?.message).toBe(
    "overwrite: use.csv exists. Set overwrite to replace it",
  );
  expect((await run("download_seoul_data", { ...ARGS, overwrite: true }, resources)).error?.message).toContain(
    "left as it is",
  );
  expect(saved(root)).toBe("old");
  seoul.publish({ service, date, count: 3 });
  await run("download_seoul_data", { ...ARGS, overwrite: true }, resources);
  expectExact(root, 3);
});

test("values are unchanged but for formulas, and a column that comes late is kept", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  const last = { name: '=HYPERLINK("x")', note: "똠, 두\n줄", depth: -3.5 };
  seoul.publish({ service: "other", count: 1001, row: (n) => (n <= 1000 ? { name: "007" } : last) });
  await run("download_seoul_data", { service: "other", filters: "none", path: "use.csv" }, resources);
  expect(saved(root)).toBe(
    `\uFEFFname,note,depth\r\n${"007,,\r\n".repeat(1000)}"'=HYPERLINK(""x"")","똠, 두\n줄",-3.5\r\n`,
  );
});

test("a path that leaves the root is refused before any call", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  symlinkSync(scratchRoot().root, join(root, "away"));
  for (const path of ["../use.csv", "away/use.csv"]) {
    expect((await run("download_seoul_data", { ...ARGS, path }, resources)).error?.message).toMatch(
      /outside the file_root/,
    );
  }
  expect(seoul.calls).toEqual([]);
});

test("with a timeout it waits for the data first, and a skip downloads nothing", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  const skipped = await run("download_seoul_data", { ...ARGS, timeout: 0.1, soft_fail: true }, resources);
  expect([skipped.skipped, readdirSync(root)]).toEqual([true, []]);
  seoul.publish({ service, date, count: 3 });
  const mishaps = ["no data", "no data"];
  seoul.mishap = () => mishaps.shift();
  await run("download_seoul_data", { ...ARGS, timeout: 60, poke_interval: 0.1 }, resources);
  expectExact(root, 3);
});

test("a page that stays empty before later rows is an error, although no total is told", async () => {
  const { seoul, root, put, resources } = await scratchSeoul();
  put("use.csv", "old");
  seoul.publish({ service, date, count: 2736, total: "page" });
  seoul.mishap = ({ first }) => (first === 1001 ? "no data" : undefined);
  const { error } = await run("download_seoul_data", { ...ARGS, overwrite: true, concurrency: 1 }, resources);
  expect(error).toEqual({ name: "OutageError", message: expect.stringContaining("no row 1001, but later ones") });
  expect(saved(root)).toBe("old");
});

test("one answer of no data does not make an empty file", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  seoul.publish({ service, date, count: 3 });
  seoul.mishap = () => (seoul.calls.length === 1 ? "no data" : undefined);
  await run("download_seoul_data", ARGS, resources);
  expectExact(root, 3);
});

test("a service that takes no notice of the range is asked twice, and saved once", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  seoul.publish({ service: "citydata", count: 1, ignoresRange: true, row: () => ({ area: "광화문" }) });
  await run("download_seoul_data", { service: "citydata", filters: " /광화문 ", path: "use.csv" }, resources);
  expect(saved(root)).toBe("\uFEFFarea\r\n광화문\r\n");
  expect(seoul.calls.map(({ filters }) => filters)).toEqual([
    [" ", "광화문"],
    [" ", "광화문"],
  ]);
});

test.each([
  [{ path: "exports/" }, "path: exports/ is a folder"],
  [{ path: "a-file/use.csv" }, "path: a file has the name of one of the folders"],
  [{ path: "{date}/use.csv" }, "path: {date} is not filled in"],
  [{ path: "{{ ds }}.csv" }, "path: {{ ds }} is not filled in"],
  [{ filters: "{yyyymm}" }, "filters: tbCycleRentUseDayInfo must be asked for a day"],
  [{ service: "bikeList" }, "date: bikeList gives a live snapshot"],
])("%o is refused", async (args, message) => {
  const { seoul, root, put, resources } = await scratchSeoul();
  put("a-file");
  seoul.publish({ service, date, count: 3 });
  expect((await run("download_seoul_data", { ...ARGS, ...args }, resources)).error?.message).toContain(message);
  expect(readdirSync(root)).toEqual(["a-file"]);
});

test("a service that sends later days too is ready, and saved, for the day's own rows only", async () => {
  const { seoul, root, resources } = await scratchSeoul();
  const args = { ...ARGS, service: "tbCycleFailureReport", timeout: 0.1, soft_fail: true };
  const publish = (isOfTheDay: (n: number) => boolean) =>
    seoul.publish({
      ...args,
      count: 2100,
      row: (n) => ({ n, regDttm: `2024-06-${isOfTheDay(n) ? 17 : 18} 08:00:00` }),
    });
  publish(() => false);
  expect((await run("download_seoul_data", args, resources)).result.summary).toContain("rows of 2024-06-18");
  publish((n) => n % 1050 === 0);
  expect((await run("download_seoul_data", args, resources)).result.rows).toBe(2);
  expect(saved(root)).toBe("\uFEFFn,regDttm\r\n1050,2024-06-17 08:00:00\r\n2100,2024-06-17 08:00:00\r\n");
});

test.each([
  ["CardSubwayTime", { date: "2024-07", offset: "-1mo" }, "2024-06", { USE_MM: "202406" }, "202406"],
  ["bikeListHist", { date: "2024-06-17T09" }, "2024-06-17T09", { stationDt: "2024061709" }, "20240617/09"],
])("%s is waited for and saved under its own time", async (service, time, date, row, folder) => {
  const { seoul, resources } = await scratchSeoul();
  seoul.publish({ service, date, count: 3, row: () => row });
  const { result } = await run("download_seoul_data", { service, ...time, timeout: 5 }, resources);
  expect(result).toMatchObject({ date, rows: 3, path: `${service}/${folder}/${service}.csv` });
});
