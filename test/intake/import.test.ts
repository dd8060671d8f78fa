import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { afterAll, expect, test } from "vitest";
import { campaignId, openCampaignNamed } from "../../scripts/lib/campaigns/store.ts";
import { RowSplitter } from "../../scripts/lib/verify/intake/import/csv.ts";
import { importFile } from "../../scripts/lib/verify/intake/import/import.ts";
import { scene, times, until } from "../support/scene.ts";
import { inProcess, typed } from "./support.ts";

const root = mkdtempSync(join(tmpdir(), "fantail-import-"));
afterAll(() => rmSync(root, { recursive: true }));

const HEADER = "發票號碼,發票日期,隨機碼,姓名,手機,登錄時間";
const ROWS = [
  "AB12345678,2024-09-25,0123,王小明,0912345678,2024-09-26 14:30:00",
  "CD00000012,2024-09-15,4821,許功蓋,0922000111,2024-09-27 06:00:00",
];
const CLEAN = [HEADER, ...ROWS, ""].join("\n");
const RECORDS = [
  ["AB12345678", "20240925", "0123", "王小明", "0912345678", new Date("2024-09-26T06:30:00Z")],
  ["CD00000012", "20240915", "4821", "許功蓋", "0922000111", new Date("2024-09-26T22:00:00Z")],
];
const BIG5 = { 王小明: "a4fda470a9fa", 許功蓋: "b35ca55cbb5c" };
const inBig5 = (text) =>
  Buffer.concat(
    text.split(/(王小明|許功蓋)/).map((part) => (BIG5[part] ? Buffer.from(BIG5[part], "hex") : Buffer.from(part))),
  );
const OUR_NAMES = CLEAN.replace(HEADER, "inv_num,inv_date,random_number,name,phone,created");

/** As Excel saves it: shared text, days and numbers in place of text, and no cell where there is no value. */
function workbook(sheets, { date1904 = false } = {}) {
  const shared = times(5000, String);
  const cell = (value, address) => {
    if (value === null) return "";
    if (typeof value === "number") return `<c r="${address}"><f>1+1</f><v>${value}</v></c>`;
    return `<c r="${address}" t="s"><v>${shared.push(value) - 1}</v></c>`;
  };
  const row = (values, at) =>
    `<row r="${at + 1}">${values.map((each, n) => cell(each, "ABCDEFG"[n] + (at + 1))).join("")}</row>`;
  const parts = sheets.map(({ rows }, at) => [
    `xl/s${at}.xml`,
    `<worksheet><sheetData>${rows.map(row).join("")}</sheetData></worksheet>`,
  ]);
  shared.push(...times(5000, String));
  const text = (value) => `<si><r><t>${value[0]}</t></r><r><t>${value.slice(1)}</t></r><rPh><t>x</t></rPh></si>`;
  const listed = sheets.map(
    ({ name, state = "visible" }, at) => `<sheet name="${name}" state="${state}" r:id="s${at}"/>`,
  );
  const links = sheets.map((_, at) => `<Relationship Id="s${at}" Target="s${at}.xml"/>`).join("");
  parts.push(
    ["xl/text.xml", `<sst>${shared.map(text).join("")}</sst>`],
    ["xl/workbook.xml", `<workbook><workbookPr date1904="${date1904}"/><sheets>${listed.join("")}</sheets></workbook>`],
    [
      "xl/_rels/workbook.xml.rels",
      `<Relationships>${links}<Relationship Type="x/sharedStrings" Target="/xl/text.xml"/></Relationships>`,
    ],
  );
  return zipSync(Object.fromEntries(parts.map(([name, xml]) => [name, strToU8(xml)])));
}

const cells = (shift = 0) => [
  ["AB12345678", 45560 - shift, 123, "王小明", 912345678, 45561.604166666664 - shift],
  ["CD00000012", 45550.5 - shift, 4821, "許功蓋", "0922000111", 45562.25 - shift],
];
const HEAD = HEADER.split(",");

async function importer(options = {}) {
  const stage = await scene({ ...options, resources: { "f/fantail/file_root": { path: root } } });
  const local = await inProcess(stage);
  const load = (content, more = {}) => {
    const place = join(root, "file");
    if (content !== undefined) writeFileSync(place, content);
    return local.open((store) =>
      importFile(store, place, { encoding: "utf-8", dry_run: false, ...more }, openCampaignNamed),
    );
  };
  return { ...stage, ...local, load };
}

test("a file gives the same records however it was saved", async () => {
  const { load, records } = await importer();
  const saved = {
    clean: [CLEAN],
    "by Excel": [
      `\ufeff${CLEAN.replaceAll("\n", "\r\n").replace(",0123", ",123").replace(",0912", ",912").replaceAll("-09-", "/9/")}`,
    ],
    "with a title, gaps and semicolons": [
      `登錄名單, 九月\n\n${CLEAN.replaceAll(",", ";").replaceAll("\n", "\n;;;\n")}`,
    ],
    "with tabs and old line ends": [CLEAN.replaceAll(",", "\t").replaceAll("\n", "\r").trim()],
    "quoted and padded": [CLEAN.replace(/[^,\n]+/g, ' "$&" ')],
    guarded: [CLEAN.replace("0123", '="0123"').replace("0912", "'0912").replace("2024-09-25", "113/09/25")],
    "joined from two": [[HEADER, ROWS[0], HEADER, ROWS[1]].join("\n")],
    "in Big5": [inBig5(OUR_NAMES), { encoding: "big5" }],
    "as Unicode text": [Buffer.from(`\ufeff${CLEAN}`, "utf16le"), { encoding: "utf-16le" }],
    "with other headers": [
      CLEAN.replace("發票號碼", "No.").replace("姓名", "姓名（必填）"),
      { columns: { inv_num: "no" } },
    ],
    "as a workbook": [workbook([{ name: "A", rows: [["名單"], [], HEAD, ...cells(), [null]] }])],
    "over sheets, from 1904": [
      workbook(
        [
          { name: "Notes", rows: [["Read me"]] },
          ...cells(1462).map((row) => ({ name: "Week", rows: [HEAD, row] })),
          { name: "Old", state: "hidden", rows: [HEAD, ["EF11112222", 45000, 1]] },
        ],
        { date1904: true },
      ),
    ],
  };
  for (const [how, [content, options]] of Object.entries(saved)) {
    expect(await load(content, options), how).toMatchObject({ imported: 2, repeated: 0, refused_rows: [] });
    const stored = await records.find().sort({ _id: 1 }).toArray();
    const values = ({ data, created_timestamp: created }) => [
      data.invNum,
      data.invDate,
      data.random_number,
      data.name,
      data.phone,
      created,
    ];
    expect(stored.map(values), how).toEqual(RECORDS);
    await records.deleteMany({});
  }
});

test("a row that cannot be read is refused by its line, and stops no other", async () => {
  const { load } = await importer();
  const row = (at, value) => ROWS[0].split(",").with(at, value).join(",");
  const lines = [
    `${HEADER},備註`,
    `${ROWS[0]},"two\nlines"`,
    row(1, "03/04/2024"),
    row(3, '"Amy'),
    row(4, "9.12346E+08"),
    `${row(3, "Lin, Amy")},note`,
    row(5, "2099-01-01 00:00"),
    ROWS[1],
    ROWS[0],
    row(3, '"never closed'),
  ];
  const result = await load(lines.join("\n"));
  expect(result).toMatchObject({ imported: 2, repeated: 1, refused: 6, ignored_columns: ["備註"] });
  expect(result.refused_rows.map(({ line, field }) => `${line} ${field}`).join()).toBe(
    "4 inv_date,5 row,6 phone,7 row,8 created,11 row",
  );
  expect(JSON.stringify(result)).not.toMatch(/Amy|0912|0123/);
});

test("a file that cannot be read names the cause, and stores nothing", async () => {
  const { load, records } = await importer();
  await expect(load(inBig5(OUR_NAMES))).rejects.toThrow(/encoding to big5/);
  await expect(load(CLEAN.replace("隨機碼", "code"))).rejects.toThrow(/no header for random_number \(隨機碼\)\./);
  await expect(load(CLEAN, { columns: { user_id: "Member" } })).rejects.toThrow(/no header for user_id/);
  await expect(load(CLEAN, { campaign: "tea" })).rejects.toThrow(/no campaign is saved/);
  await expect(load("")).rejects.toThrow(/empty/);
  await expect(load("x".repeat(300_000))).rejects.toThrow(/no table/);
  await expect(load(Buffer.from("d0cf11e0a1b11ae1", "hex"))).rejects.toThrow(/\.xls file or has a password/);
  await expect(load(workbook([{ name: "A", rows: [HEAD] }]).slice(0, -30))).rejects.toThrow(/as a workbook/);
  await expect(load(workbook([{ name: "A", rows: [["x".repeat(3e6)]] }]))).rejects.toThrow(/a cell is too long/);
  truncateSync(join(root, "file"), 501e6);
  await expect(load()).rejects.toThrow(/over 500 MB/);
  expect(await records.countDocuments()).toBe(0);
});

test("a row repeats a submission or a team's own record, within its campaign; a dry run counts the same", async () => {
  const { load, submit, campaign, save, records, db, open } = await importer();
  const _id = await open(async (store) => campaignId(store, "Tea"));
  await db.collection("fantail_campaigns").insertOne({ _id, name: "Tea" });
  await submit(typed({ number: "AB12345678", day: "2024-09-25", random: "0123" }, { phone: "+886912345678" }));
  campaign.submit("", { number: "cd-00000012", day: "2024-09-15", random: "4821" }, { phone: "0922-000-111" });
  await save();
  const file = `${CLEAN}${times(2, () => ROWS[0].replace("AB", "EF")).join("\n")}`;
  expect(await load(file, { dry_run: true })).toMatchObject({ imported: 1, repeated: 3 });
  expect(await records.countDocuments()).toBe(2);
  expect(await load(file)).toMatchObject({ imported: 1, repeated: 3 });
  expect(await load(file, { campaign: "ＴＥＡ" })).toMatchObject({ imported: 3, repeated: 1 });
  const named = [`${HEADER},campaign`, `${ROWS[0]},tea`, `${ROWS[1]},coffee`].join("\n");
  expect(await load(named)).toMatchObject({ repeated: 1, refused_rows: [{ line: 3, field: "campaign" }] });
});

test("an import that is killed and run again stores each row once", async () => {
  const { start, run, records, attempt } = await importer();
  const rows = times(20_000, (at) => `AB${10_000_000 + at},2024-09-25,0123,Shopper ${at},0900000000,`);
  writeFileSync(join(root, "big.csv"), [HEADER, ...rows].join("\n"));
  const { kill } = await start("import_invoices", { path: "big.csv" });
  await until(() => records.findOne());
  await kill();
  const { imported, repeated } = await run("import_invoices", { path: "big.csv" });
  expect([imported + repeated, repeated > 0, await records.countDocuments()]).toEqual([20_000, true, 20_000]);
  expect((await attempt("import_invoices", { path: "../big.csv" })).error.message).toContain("outside");
});

test("rows and their line numbers do not depend on where the chunks end", () => {
  const cell = fc.string({ unit: fc.constantFrom("a", "王", ",", '"', "\n") });
  const table = fc.array(fc.array(cell, { minLength: 2, maxLength: 4 }), { minLength: 1 });
  const check = (rows, size, end) => {
    const lines = rows.map((row) => row.map((each) => `"${each.replaceAll('"', '""')}"`).join());
    const [text, splitter] = [lines.join(end), new RowSplitter(",")];
    const read = times(Math.ceil(text.length / size), (at) => splitter.add(text.slice(at * size, (at + 1) * size)));
    const lineOf = (at) => lines.slice(0, at).reduce((line, each) => line + each.split("\n").length, 1);
    expect([...read.flat(), ...splitter.add("", true)]).toEqual(rows.map((cells, at) => ({ line: lineOf(at), cells })));
  };
  fc.assert(fc.property(table, fc.integer({ min: 1, max: 30 }), fc.constantFrom("\n", "\r\n", "\r"), check), {
    seed: 12,
  });
});
