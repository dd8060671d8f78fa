import fc from "fast-check";
import { expect, test } from "vitest";
import { compactDay } from "../../scripts/lib/platform/calendar.ts";
import { countCsv } from "../../scripts/lib/sources/files/csv/count.ts";
import { scratchRoot, seoulDay } from "../sensors/support.ts";
import { run } from "../support/engine.ts";

const TABLE = 'id,name\n1,"two\nlines, ""quoted"""\n2,대여소\n';
const count = (text: string, given = {}) => countCsv(() => [Buffer.from(text)], given);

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
  ["quotes that are not doubled", 'part,cost\n"pipe 3"",4\n"valve",9\n"a "big" tap",1\n', 4, 3],
  ["text after a quote", 'who\tsaid\n1\t"Yes" she said\n2\tno\n', 3, 2],
  ["bars in a column", "id,tags\n1,a|b\n2,c|d\n", 3, 2],
  ["decimal commas under a title", "Prices\n\nid;price\n1;1,5\n2;2,5\n", 5, 2],
  ["a separator that ends each row", "id,name\n1,a,\n2,b,\n", 3, 2],
  ["an unquoted comma in the last row", "id,name\n1,a\n2,Kim, Lee\n", 3, 2],
  ["empty last cells", "id,a,b\n1,,\n2,x,y\n3,,\n", 4, 3],
  ["a word of totals that ends a cell of several lines", 'id,note\n1,"Sum\nTotal"\n', 3, 1],
  ["a word of totals that labels no last row", "id,n\nTotal,2\nTotally,Total\n", 3, 2],
  ["semicolons on the lines of a quoted cell", 'id,memo\n1,"call; mail\nMon; Tue\nKim; Lee"\n', 4, 1],
  ["a table pasted into a cell", 'id,memo\n"1","a\tb\nc\td\ne\tf\ng\th"\n"2","x"\n', 6, 2],
  ["commas on the lines of a quoted cell", 'id;memo\n1;"a,b\nc,d\ne,f"\n', 4, 1],
  ["an empty row among figures", "id,n\n1,2\n\n3,4\n5,6\n", 5, 3],
  ["an empty row among words", "name,city\nKim,Seoul\n\nLee,Busan\nPark,Daegu\n", 5, 3],
  ["an empty row above a missing figure", "name,n\na,1\n\nb,none\nc,3\n", 5, 3],
  ["an empty row below the header", "name,n\n\na,1\nb,2\n", 4, 2],
  ["a header alone", "id,name\n", 1, 0],
  ["nothing", "", 0, 0],
])("%s", async (_, text, lines, rows) => {
  expect(await count(text)).toMatchObject({ lines, rows });
});

test.each([
  ["labels\nx|y\nz|w\n", "skip_rows", { skip_rows: 0 }, 2, { skip_rows: 1 }, 1],
  [`${"Note\n".repeat(22)}\na,b,c\n1,2,3\n4,5,6\n`, "skip_rows", { skip_rows: 0 }, 24, { skip_rows: 23 }, 2],
  [`${"Note\n".repeat(70)}a,b,c\n1,2,3\n4,5,6\n`, "skip_rows", { skip_rows: 0 }, 72, { skip_rows: 70 }, 2],
  [
    "Report date:,2024-06-17\nShop:,Gangnam\n\nid,amount\n1,2\n3,4",
    "skip_rows",
    { skip_rows: 0 },
    4,
    { skip_rows: 3 },
    2,
  ],
  ["Shop,Gangnam\n\nid,amount\n1,2\n", "skip_rows", { skip_rows: 0 }, 2, { skip_rows: 2 }, 1],
  ["Shop:,Gangnam\n\nname,city\nKim,Seoul\n", "skip_rows", { skip_rows: 0 }, 2, { skip_rows: 2 }, 1],
  ["name\na\nb, c\n", "skip_rows", { separator: ";" }, 2, { skip_rows: 2 }, 0],
  ["Stock,,\r\nAs of,June,\r\nid,a,b\r\n1,x,y\r\n", "skip_rows", { skip_rows: 0 }, 3, { skip_rows: 2 }, 1],
  ["id,name\n1,a\n\nSource: a survey\nEnd\n\n", "skip_footer", { skip_footer: 0 }, 3, { skip_footer: 2 }, 1],
  ["id,n\n1,2\nTotal,2\n", "skip_footer", { skip_footer: 0 }, 2, { skip_footer: 1 }, 1],
  ['id;a;n\r\n1;x;2\r\n;"合計";2\r\n;;\r\n', "skip_footer", { skip_footer: 0 }, 2, { skip_footer: 1 }, 1],
  ['id,note\n1,a\nTotal,"2 rows\nchecked"\n', "skip_footer", { skip_footer: 0 }, 2, { skip_footer: 1 }, 1],
  // 합계 in CP949.
  [Buffer.from("id,n\n1,2\n\xc7\xd5\xb0\xe8,2", "latin1"), "skip_footer", { skip_footer: 0 }, 2, { skip_footer: 1 }, 1],
  ["id,a,b\n1,x,y\nSource,,\n", "skip_footer", { skip_footer: 0 }, 2, { skip_footer: 1 }, 1],
  ["a,b,c,d\nNothing was bought, so far\n", "skip_footer", { skip_footer: 0 }, 1, { skip_footer: 1 }, 0],
  ['a,b;c\n1,2;3\n1,2;3\n1,2;3\n4,5;"x\ny,z;w"\n', "separator", { separator: "," }, 5, { separator: ";" }, 4],
])("%j has two readings, and %s settles it", async (text, field, one, rows, other, otherRows) => {
  await expect(count(text)).rejects.toMatchObject({ name: "InputError", field });
  expect([(await count(text, one)).rows, (await count(text, other)).rows]).toEqual([rows, otherRows]);
});

test("titles and notes give the table's count, or an error whose advice does", async () => {
  const prose = fc.array(fc.constantFrom("Monthly sales", "As of June", "", '"Sales, all shops"'), { maxLength: 3 });
  const file = fc.record({
    above: prose,
    below: prose,
    separator: fc.constantFrom(",", ";", "\t", "|"),
    columns: fc.integer({ min: 3, max: 6 }),
    rows: fc.nat(70),
    padded: fc.boolean(),
  });
  const property = fc.asyncProperty(file, async ({ above, below, separator, columns, rows, padded }) => {
    const pad = (line) => line + (padded ? separator.repeat(columns - 1) : "");
    const table = Array.from({ length: rows + 1 }, (_, n) => Array(columns).fill(`v${n}`).join(separator));
    const text = [...above.map(pad), ...table, ...below.map(pad)].join("\r\n");
    const followingAdvice = (given) =>
      count(text, given).catch((error) => {
        const [, input, value] = /Set (skip_\w+) to (\d+)/.exec(error.message) ?? [];
        if (!input || input in given) throw error;
        return followingAdvice({ ...given, [input]: Number(value) });
      });
    expect((await followingAdvice({})).rows).toBe(rows);
  });
  await fc.assert(property, { seed: 4, numRuns: 500 });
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
    expect(await countCsv(() => chunks, { skip_footer: 0 })).toMatchObject(expected);
    expect(await countCsv(() => [bytes], { skip_footer: 0 })).toMatchObject(expected);
  });
  await fc.assert(property, { seed: 4, numRuns: 400 });
});

test.each([
  ["a BOM before a quoted header", Buffer.from(`\uFEFF"i\nd",name\n1,a\n`), undefined, 3, 1],
  ["CP949", Buffer.from('id,name\n1,"\x8c\x63\n\xb0\xa1"\n2,\x8c\x63\n', "latin1"), "CP949", 4, 2],
  ["UTF-16", Buffer.from(`\uFEFF${TABLE}3,상\n`, "utf16le"), undefined, 5, 3],
  ["Big5, where half of 四 is a bar", Buffer.from("n\n\xa5|a\n\xa5|b\n", "latin1"), "Big5", 3, 2],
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
  ["half.csv", /in half.csv, a quoted field in row 2 is not closed/],
  ["book.xlsx", /is not CSV text/],
  ["gone.csv", /is not there/],
  ["../half.csv", /outside the file_root/],
])("count_rows refuses %s", async (path, message) => {
  const { resources } = scratchRoot({ "half.csv": 'id,name\n1,"cut', "book.xlsx": "PK\x03\x04\x14\0" });
  const { error } = await run("count_rows", { file_root: "$res:f/fantail/file_root", path }, resources);
  expect(error).toEqual({ name: "InputError", message: expect.stringMatching(message) });
});

test("count_rows sums a glob of the date that it is given, and takes a name with brackets as it is", async () => {
  const table = "Shop 1\nid\tn\n1\t2\n2\t3\nTotal\t5\n";
  const { resources } = scratchRoot({
    "202405/a[1].tsv": table,
    "202405/b.csv": table,
    "202405/~$b.csv": "\0".repeat(9),
  });
  const args = { file_root: "$res:f/fantail/file_root", separator: "\t", skip_rows: 1, skip_footer: 1 };
  const month = { ...args, path: "{yyyymm}/*.{csv,tsv}", date: "2024-06", offset: "-1mo" };
  expect((await run("count_rows", month, resources)).result).toMatchObject({
    date: "2024-05",
    lines: 10,
    rows: 4,
    files: [{ path: "202405/a[1].tsv", rows: 2 }, { path: "202405/b.csv" }],
  });
  expect((await run("count_rows", { ...args, path: "202405/a[1].tsv" }, resources)).result.rows).toBe(2);
});
