import fc from "fast-check";
import { expect, test } from "vitest";
import { csvLine } from "../../scripts/lib/platform/csv_line.ts";
import { datasetOf, otherDay } from "../../scripts/lib/sources/seoul/dataset.ts";
import { readReply } from "../../scripts/lib/sources/seoul/reply.ts";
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

test("a dated service is asked for yesterday and never without a day; bikeList is sent none", () => {
  const of = (asked) => datasetOf(asked, "2024-03-01");
  expect(of({ service: "anyService" })).toMatchObject({ date: "2024-02-29", filters: ["20240229"] });
  expect(of({ service: "bikeList" })).toMatchObject({ date: "2024-03-01", filters: [] });
  expect(of({ service: "bikeList", date: "2024-01-01" }).filters).toEqual([]);
  expect(of({ service: "other", filters: "{yyyy-mm-dd}/ /1호선" }).filters).toEqual(["2024-02-29", " ", "1호선"]);
  expect(() => of({ service: "tbCycleRentUseDayInfo", filters: "none" })).toThrow(/must be asked for a day/);
  for (const filters of ["/{yyyymmdd}", "../x"]) expect(() => of({ service: "other", filters })).toThrow(/^filters/);
});

test("the day on which a row was loaded is not its day", () => {
  const dataset = datasetOf({ service: "other", date: "2026-08-04" }, "2026-08-05");
  expect(otherDay({ USE_YMD: "20260801", REG_YMD: "20260804" }, dataset)).toBe("2026-08-01");
  expect(otherDay({ MSRDT: "202608041300", COUNT: "12" }, dataset)).toBeUndefined();
});

test("a cell is changed only if a spreadsheet would run it", () => {
  const kept = ["00746", "-3.5", "+5", "-", "~10대", " a ", "a=b", "-5%", "-3.2℃", "-500원", "-1e-3", "--"];
  expect(csvLine(["-1,200"])).toBe('"-1,200"\r\n');
  expect(csvLine(kept)).toBe(`${kept.join(",")}\r\n`);
  expect(csvLine(["=1+1", "-1+A1", "+A1", "@SUM(A1)", "\t=1", '=A1&"x"', null])).toBe(
    `'=1+1,'-1+A1,'+A1,'@SUM(A1),'\t=1,"'=A1&""x""",\r\n`,
  );
});
