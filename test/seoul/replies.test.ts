import fc from "fast-check";
import { expect, test } from "vitest";
import { csvLine } from "../../scripts/lib/platform/csv_line.ts";
import { settleTime } from "../../scripts/lib/platform/time.ts";
import { datasetOf, refuseFalseHistory, seoulTime } from "../../scripts/lib/sources/seoul/dataset.ts";
import { readReply } from "../../scripts/lib/sources/seoul/reply.ts";
import { otherTime } from "../../scripts/lib/sources/seoul/row_time.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

test.skipIf(!hasShared).each([
  ["01-bikeList-ok.json", "rows", 5, 5],
  ["02-CardSubwayStatsNew-ok.json", "rows", 5, 618],
  ["03-info200-flat.json", "rows", 0],
  ["04-info100-bad-key.xml", "refused"],
  ["05-error335-sample-key.xml", "refused"],
  ["06-error500-result.json", "fault"],
  ["07-info200-result.json", "rows", 0],
  ["08-info200-root.xml", "rows", 0],
  ["09-error337-subway-host.json", "quota"],
  ["10-citydata-dotted-result.json", "rows", 0, 1],
  ["90-RECONSTRUCTED-tbCycleRentUseDayInfo-ok.json", "rows", 1, 68_670],
])("%s is %s", (file, kind, rows?: number, total?: number) => {
  const reply = readReply(sharedSample(`seoul/${file}`));
  expect([reply.kind, reply.rows?.length, reply.total]).toEqual([kind, rows, total]);
});

const ENVELOPES = [
  (CODE: string) => JSON.stringify({ CODE, MESSAGE: "INFO-000" }),
  (CODE: string) => JSON.stringify({ RESULT: { CODE } }),
  (CODE: string) => JSON.stringify({ anyRoot: { RESULT: { CODE } } }),
  (code: string) => JSON.stringify({ RESULT: { "RESULT.CODE": code } }),
  (code: string) => JSON.stringify({ status: 500, code }),
  (code: string) => `<?xml version="1.0"?>\n<RESULT><CODE>${code}</CODE></RESULT>`,
];

test.each([
  ["rows", ["INFO-200"]],
  ["refused", ["INFO-100", ...[300, 301, 310, 331, 332, 333, 334, 335, 336].map((n) => `ERROR-${n}`)]],
  ["quota", ["ERROR-337"]],
  ["fault", ["ERROR-500", "ERROR-600", "ERROR-601", "ERROR-999"]],
])("the codes that mean %s do so in every envelope", (kind, codes) => {
  const kinds = codes.flatMap((code) => ENVELOPES.map((envelope) => readReply(envelope(code)).kind));
  expect([...new Set(kinds)]).toEqual([kind]);
});

test.each([
  [{ RESULT: { "RESULT.CODE": "INFO-000" }, CITYDATA: { AREA: "a" } }],
  [{ errorMessage: { code: "INFO-000", total: 1 }, realtimeArrivalList: [{ AREA: "a" }] }],
])("data beside the result is found: %j", (reply) => {
  expect(readReply(JSON.stringify(reply)).rows).toEqual([{ AREA: "a" }]);
});

test("a reply that is cut short is a fault, and no body crashes the reader", () => {
  const whole = JSON.stringify({
    root: { list_total_count: 2, RESULT: { CODE: "INFO-000" }, row: [{ a: "1" }, { a: "2" }] },
  });
  for (let end = 0; end < whole.length; end++) expect(readReply(whole.slice(0, end)).kind).toBe("fault");
  fc.assert(
    fc.property(fc.oneof(fc.json(), fc.string()), (body) => readReply(body).kind === "fault"),
    { seed: 4 },
  );
  const oddRows = fc.property(fc.jsonValue(), fc.jsonValue(), (row, list_total_count) => {
    const reply = readReply(JSON.stringify({ root: { list_total_count, RESULT: { CODE: "INFO-000" }, row } }));
    return reply.kind === "fault" || reply.rows.every((one) => Object.getPrototypeOf(one) === Object.prototype);
  });
  fc.assert(oddRows, { seed: 4, numRuns: 500 });
});

test("a record of citydata_cmrcl is one row with its area, whatever the total counts", () => {
  const RESULT = { resultCode: "INFO-000", resultMsg: "ok" };
  const reply = readReply(JSON.stringify({ list_total_count: 7, AREA_NM: "명동", LIVE: { LEVEL: "한산" }, RESULT }));
  expect(reply).toEqual({ kind: "rows", rows: [{ AREA_NM: "명동", LEVEL: "한산" }], total: undefined });
});

/** Just after midnight on 1 March in Seoul, for a schedule in a zone where it is still February. */
const scheduled_at = Date.parse("2024-03-01T00:10+09:00");
const timeFor = (asked, date?) => settleTime(seoulTime(asked, asked), { date, scheduled_at, timezone: "Europe/Paris" });
const of = (asked, inherited?) => datasetOf(asked, timeFor(asked, inherited));

test.each([
  [{ service: "CardSubwayTime" }, undefined, "2024-02", ["202402"]],
  [{ service: "other", filters: "{yyyymm}/1호선" }, "2023-07-06", "2023-06", ["202306", "1호선"]],
  [{ service: "other", filters: "{yyyymm}", date: "2023-07" }, undefined, "2023-07", ["202307"]],
  [{ service: "bikeListHist" }, undefined, "2024-02-29T23", ["2024022923"]],
  [{ service: "tbCycleRentData", offset: "-2h" }, "2024-06-17T09", "2024-06-17T07", ["2024-06-17", "07"]],
  [{ service: "other" }, "2024-06-17", "2024-06-16", ["20240616"]],
  [{ service: "other", date: "2024-06-17" }, "2020-01-01", "2024-06-17", ["20240617"]],
])("%j in a flow for %s is of %s", (asked, inherited, date, filters) => {
  expect(of(asked, inherited)).toMatchObject({ date, filters });
});

test.each([
  [{ service: "bikeList" }, "{yyyymmdd}/{hh}", true],
  [{ service: "bikeList", date: "2024-03-01" }, "{yyyymmdd}", true],
  [{ service: "other", filters: "202301", date: "2023-01" }, "{yyyymm}", true],
  [{ service: "bikeList", date: "2024-02-28" }, "fixed.csv", false],
  [{ service: "bikeList", date: "2024-03-01T05" }, "{hh}", false],
  [{ service: "bikeList", filters: "{yyyymmdd}", date: "2024-01-01" }, "{yyyymmdd}", false],
  [{ service: "other", filters: "none", offset: "-1mo" }, "{yyyymm}", false],
])("%j may be saved as %s: %s", (asked, path, may) => {
  const saving = expect(() => refuseFalseHistory(of(asked), timeFor(asked), path, scheduled_at + 60_000));
  may ? saving.not.toThrow() : saving.toThrow(/^date: .* live snapshot/);
});

test("a dated service is asked for yesterday and never without a day; bikeList is sent none", () => {
  expect(of({ service: "anyService" })).toMatchObject({ date: "2024-02-29", filters: ["20240229"] });
  expect(of({ service: "bikeList" })).toMatchObject({ date: "2024-03-01", filters: [] });
  expect(of({ service: "bikeList", date: "2024-01-01" }).filters).toEqual([]);
  expect(of({ service: "other", filters: "{yyyy-mm-dd}/ /1호선" }).filters).toEqual(["2024-02-29", " ", "1호선"]);
  expect(() => of({ service: "tbCycleRentUseDayInfo", filters: "none" })).toThrow(/must be asked for a day/);
  for (const filters of ["/{yyyymmdd}", "../x"]) expect(() => of({ service: "other", filters })).toThrow(/^filters/);
});

test("the day on which a row was loaded is not its day", () => {
  const dataset = of({ service: "other", date: "2026-08-04" });
  expect(otherTime({ USE_YMD: "20260801", REG_YMD: "20260804" }, dataset)).toBe("2026-08-01");
  expect(otherTime({ MSRDT: "202608041300", COUNT: "12" }, dataset)).toBeUndefined();
  expect(otherTime({ USE_MM: "202401", RIDERS: "202402" }, of({ service: "CardSubwayTime" }))).toBe("2024-01");
  expect(otherTime({ stationDt: "2024030100" }, of({ service: "bikeListHist" }))).toBe("2024-03-01T00");
});

test("a cell is changed only if a spreadsheet would run it", () => {
  const kept = ["00746", "-3.5", "+5", "-", "~10대", " a ", "a=b", "-5%", "-3.2℃", "-500원", "-1e-3", "--"];
  expect(csvLine(["-1,200"])).toBe('"-1,200"\r\n');
  expect(csvLine(kept)).toBe(`${kept.join(",")}\r\n`);
  expect(csvLine(["=1+1", "-1+A1", "+A1", "@SUM(A1)", "\t=1", '=A1&"x"', null])).toBe(
    `'=1+1,'-1+A1,'+A1,'@SUM(A1),'\t=1,"'=A1&""x""",\r\n`,
  );
});
