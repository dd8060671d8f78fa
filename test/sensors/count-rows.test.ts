import fc from "fast-check";
import { expect, test } from "vitest";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { countCsv } from "../../scripts/lib/sources/files/csv/count.ts";
import { run } from "../support/engine.ts";
import { scratchRoot, seoulDay } from "./support.ts";

const TABLE = 'id,name\n1,"two\nlines, ""quoted"""\n2,대여소\n';
const count = (text: string) => countCsv([Buffer.from(text)]);

test.each([
  ["quoted line breaks", TABLE, 4, 2],
  ["CRLF", TABLE.replaceAll("\n", "\r\n"), 4, 2],
  ["CR alone", TABLE.replaceAll("\n", "\r"), 0, 2],
  ["no final newline", TABLE.trimEnd(), 3, 2],
  ["empty rows", `\n${TABLE}\n,\n"",""\n  \n`, 9, 2],
  ["semicolons", 'id;name\n1;"a\nb"\n;\n2;1,5\n', 5, 2],
  ["tabs", 'id\tname\n1\t"a\nb"\n\t\n', 4, 1],
  ["a space before a quote", 'id, name\n1, "a\nb"\n', 3, 1],
  ["a quote inside a field", 'id,size\n1,5" disk\n2,3" disk\n', 3, 2],
  ["a title above the header", `Stations,\nAs of June\n\n${TABLE}`, 7, 2],
  ["Excel's sep line", "sep=;\nid;name\n1;a\n", 3, 1],
  ["an unnamed first column", ",name\n0,a\n1,b\n", 3, 2],
  ["one column", "name\na\nb, c\nd\n", 4, 3],
  ["one column whose last row has a comma", "name\na\nb, c\n", 3, 2],
  ["semicolons on the lines of a quoted cell", 'id,memo\n1,"call; mail\nMon; Tue\nKim; Lee"\n', 4, 1],
  ["a table pasted into a cell", 'id,memo\n"1","a\tb\nc\td\ne\tf\ng\th"\n"2","x"\n', 6, 2],
  ["commas on the lines of a quoted cell", 'id;memo\n1;"a,b\nc,d\ne,f"\n', 4, 1],
  ["a header alone", "id,name\n", 1, 0],
  ["nothing", "", 0, 0],
])("%s", async (_, text, lines, rows) => {
  expect(await count(text)).toMatchObject({ lines, rows, unclosed: false });
});

test("a table counts the same however it is quoted, ended and cut into chunks", async () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "똠", '"', ",", ";", "\n", "\r\n", " "), maxLength: 6 });
  const saving = fc.record({
    separator: fc.constantFrom(",", ";", "\t"),
    end: fc.constantFrom("\n", "\r\n", "\r", "\r\r\n", "\n\n"),
    quoteAll: fc.boolean(),
    lastEnd: fc.boolean(),
    chunk: fc.integer({ min: 1, max: 9 }),
  });
  const property = fc.asyncProperty(fc.array(fc.tuple(cell, cell, cell)), saving, async (rows, how) => {
    const quoted = (text: string) =>
      how.quoteAll || /["\r\n]/.test(text) || text.includes(how.separator) ? `"${text.replaceAll('"', '""')}"` : text;
    const [header, ...lines] = [["id", "name", "note"], ...rows].map((row) => row.map(quoted).join(how.separator));
    const text = [header, ...lines].join(how.end) + (how.lastEnd ? how.end : "");
    const bytes = Buffer.from(text);
    const chunks = [bytes.subarray(0, header.length)];
    for (let at = header.length; at < bytes.length; at += how.chunk) chunks.push(bytes.subarray(at, at + how.chunk));
    const expected = { lines: text.split("\n").length - 1, rows: rows.filter((row) => row.join("").trim()).length };
    expect(await countCsv(chunks)).toMatchObject(expected);
    expect(await countCsv([bytes])).toMatchObject(expected);
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
});

test.each([
  ["a BOM before a quoted header", Buffer.from(`\uFEFF"i\nd",name\n1,a\n`), undefined, 3, 1],
  ["CP949", Buffer.from('id,name\n1,"\x8c\x63\n\xb0\xa1"\n2,\x8c\x63\n', "latin1"), "CP949", 4, 2],
  ["UTF-16", Buffer.from(`\uFEFF${TABLE}3,상\n`, "utf16le"), undefined, 5, 3],
  ["a stray NUL", "id,name\n1,a\0b\n", undefined, 2, 1],
  ["megabytes", `id,name\n${'1,"a\nb"\n'.repeat(500_000)}`, undefined, 1_000_001, 500_000],
])("count_rows reads %s", async (_, content, encoding, lines, rows) => {
  const path = `${compactDay(seoulDay())}.csv`;
  const file_root = "$res:f/fantail/file_root";
  const { result } = await run(
    "count_rows",
    { file_root, path: "{yyyymmdd}.csv", encoding },
    scratchRoot({ [path]: content }).resources,
  );
  expect(result).toMatchObject({ path, lines, rows });
});

test.each([
  ["half.csv", /ends inside a quoted field/],
  ["book.xlsx", /is not CSV text/],
  ["gone.csv", /is not there/],
  ["../half.csv", /outside the file_root/],
])("count_rows refuses %s", async (path, message) => {
  const { resources } = scratchRoot({ "half.csv": 'id,name\n1,"cut', "book.xlsx": "PK\x03\x04\x14\0" });
  const { error } = await run("count_rows", { file_root: "$res:f/fantail/file_root", path }, resources);
  expect(error).toEqual({ name: "InputError", message: expect.stringMatching(message) });
});
