import { readFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { strFromU8, unzipSync } from "fflate";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { xlsxOf } from "../../scripts/lib/campaigns/export_xlsx.ts";
import { run as runAlone } from "../support/engine.ts";
import { teaScene } from "./draw-scene.ts";

const MARKUP = '<img src=x onerror="alert(1)">';
const sheetsOf = (bytes) =>
  Object.entries(unzipSync(bytes)).flatMap(([name, xml]) => (name.includes("worksheets/") ? strFromU8(xml) : []));

test("the report adds a campaign up by Taipei's days, and shows shops' text as text", async () => {
  const { buy, campaign, run, text, settings, account } = await teaScene();
  const on = (time, record) => Object.assign(record, { created_timestamp: time });
  const [before, after] = [new Date(`${daysAgo(3)}T15:59:59Z`), `${daysAgo(2)} 00:00:00`];
  on(before, buy(1, 200.1, { invoice: { seller: MARKUP } }));
  on(before, buy(1, 100.2, { invoice: { seller: MARKUP } }));
  on(after, buy(1, 100));
  on(after, buy(2, 99));
  for (const description of ["烏龍", "烏龍", MARKUP]) on(after, buy(3, 100, { description }));
  on(after, buy(4, 100, { invoice: { businessBuyer: true } }));
  on(after, buy(5, 100, { invoice: { day: daysAgo(0) } }));
  campaign.submit("approved", campaign.issued());
  await run("verify_invoices");
  on(after, buy(6, 100));

  const report = await run("campaign_report", { campaign: " TEA ", path: "out/tea.html" });
  expect(report).toMatchObject({
    by_status: { approved: 3, rejected: 4, needs_review: 1, pending: 2 },
    by_reason: { no_matching_items: 3, below_minimum: 1, business_buyer: 1 },
    entries: 4,
    people: 1,
    amount: 400.3,
    by_day: [
      { day: daysAgo(3), invoices: 2, approved: 2, entries: 3, people: 1, amount: 300.3 },
      { day: daysAgo(2), invoices: 8, approved: 1, entries: 1, people: 1, amount: 100 },
    ],
    top_sellers: [{ name: MARKUP, invoices: 2, amount: 300.3 }, { invoices: 1 }],
    unmatched_items: [
      { name: "烏龍", invoices: 2 },
      { name: MARKUP, invoices: 1 },
    ],
    backlog: { pending: 2, due: 1, needs_review: 1 },
  });
  expect(report.backlog.seconds).toBeGreaterThan(3600);
  expect(text("out/tea.html")).toContain(report.html);
  expect(report.html).toContain("&#60;img");
  expect(report.html).not.toMatch(/<img|王小明|0912|NaN|undefined/);

  const withoutFolder = { "f/fantail/invoice_store": settings, "f/fantail/tw_einvoice": account };
  await run("save_campaign", { name: "empty" });
  const empty = await runAlone("campaign_report", { campaign: "empty" }, withoutFolder);
  expect(empty.result).toMatchObject({ invoices: 0, by_day: [], backlog: { seconds: 0 } });
});

test("an export is masked unless asked, keeps leading zeros, and holds no formula", async () => {
  const { buy, run, attempt, text, root } = await teaScene();
  const approved = buy(1, 250, { description: "=茶()", invoice: { random: "0042" }, typed: { user_id: "member-77" } });
  buy(2, 50, { typed: { name: '=HYPERLINK("x")' } });
  await run("verify_invoices");
  const exported = (args) => attempt("export_campaign", { campaign: "tea", ...args });

  expect((await exported({ path: "a.csv", status: "approved" })).result).toMatchObject({ rows: 1, path: "a.csv" });
  const [head, row] = text("a.csv")
    .split("\r\n")
    .map((line) => line.split(","));
  expect(Object.fromEntries(head.map((name, at) => [name, row[at]]))).toMatchObject({
    "\uFEFFid": expect.stringContaining(String(approved._id)),
    status: "approved",
    entries: "2",
    amount: "250",
    name: "王○明",
    phone: "0912***001",
    random_number: "***",
    items: "'=茶()",
  });
  expect(text("a.csv")).not.toMatch(/member-77|shopper\d/);
  expect((await exported({ path: "a.csv" })).error.message).toMatch(/^overwrite: /);
  expect((await exported({ path: "a.xls" })).error.message).toMatch(/^path: .*\.csv or \.xlsx/);

  await exported({ path: "a.csv", unmasked: true, overwrite: true });
  expect(text("a.csv")).toContain(",0042\t,王小明,0912345001\t,");
  expect(text("a.csv")).toContain(`"'=HYPERLINK(""x"")"`);

  await exported({ path: "a.xlsx", unmasked: true });
  const [sheet] = sheetsOf(readFileSync(join(root, "a.xlsx")));
  for (const cell of ["<t>0042</t>", "<t>0912345001</t>", '<t>=HYPERLINK("x")</t>', "<v>250</v>"])
    expect(sheet).toContain(cell);
  expect(sheet).not.toContain("<f");
});

test("a workbook goes on to another sheet when one is full, and escapes what XML cannot hold", async () => {
  const rows = [[["a"], ["b"]], [], [[" <&\u0001_x0041_𠮷"]]];
  const sheets = sheetsOf(await buffer(xlsxOf([{ name: "name", width: 9 }], rows, 3)));
  expect(
    sheets.map((xml) => [...xml.matchAll(/r="(A\d)".*?<t[^>]*>(.*?)<\/t>/g)].map(([, at, text]) => `${at}=${text}`)),
  ).toEqual([
    ["A1=name", "A2=a", "A3=b"],
    ["A1=name", "A2= &#60;&#38;_x0001__x005F_x0041_𠮷"],
  ]);
});
