// format-1.json is a database as version 0.1.0 stores it, with one wait and one budget moved to their ends. Never edit it:
// a change that fails these tests needs a migration, and a new format gets a file of its own.
import { readFileSync } from "node:fs";
import { BSON } from "mongodb";
import { expect, test } from "vitest";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { withStore } from "../../scripts/lib/records/store.ts";
import { CarrierInvoices } from "../../scripts/lib/verify/carriers/invoices.ts";
import { scene } from "../support/scene.ts";

const stored = BSON.EJSON.parse(readFileSync(new URL("format-1.json", import.meta.url), "utf8"));
const [approved, carrier, synced, waiting, spent] = stored.Data;
const INVOICE = { number: "AB12340001", day: "2026-09-05", random: "0123" };

async function restored() {
  const made = await scene({ store: { invoice_date_from: undefined } });
  for (const [name, documents] of Object.entries(stored)) await made.db.collection(name).insertMany(documents);
  return made;
}

test("approvals, waits, counts of failures and budgets still hold", async () => {
  const { campaign, ministry, records, run, read, verdict } = await restored();
  const copy = campaign.submit("", ministry.api.addInvoice(INVOICE));
  await run("verify_invoices");
  expect([await verdict(copy), ministry.calls.length]).toEqual(["rejected duplicate", 1]);
  expect(await Promise.all(stored.Data.map(read))).toEqual(stored.Data);

  await records.updateOne({ _id: waiting._id }, { $set: { "fantail.check.due_at": new Date(0) } });
  campaign.trouble(waiting, "gateway");
  campaign.submit("", campaign.issued());
  await run("review_records", { action: "requeue", ids: [String(spent._id)] });
  await run("verify_invoices");
  expect([await verdict(waiting), await verdict(spent)]).toEqual([
    "needs_review too_many_failures",
    "needs_review call_budget_spent",
  ]);
  expect((await read(spent)).fantail.history[0]).toEqual(spent.fantail.history[0]);
});

test("a repeated submission finds its record, and a stored code opens", async () => {
  const { ministry, post, run, records } = await restored();
  const typed = { inv_num: INVOICE.number, inv_date: INVOICE.day, random_number: INVOICE.random };
  const invoice = await post("submit_invoice", { ...typed, email: "a@example.com" });
  const bound = await post("bind_carrier", { card_no: "/ABC+123", verification_code: "a code", user_id: "42" });
  expect([invoice.body, bound.body]).toMatchObject([
    { id: String(approved._id), status: "approved" },
    { id: String(carrier._id), status: "bound" },
  ]);
  expect(await records.countDocuments()).toBe(stored.Data.length);

  ministry.api.addCarrier({ barcode: "/ABC+123", code: "a code" });
  await records.updateOne({ _id: carrier._id }, { $set: { "data.gov.status": "審查中" } });
  expect((await run("validate_carriers")).by_status).toEqual({ bound: 1 });
});

// Not through the flow, whose look-back will leave this invoice behind.
test("a carrier's invoice is not stored again", async () => {
  const { settings } = await restored();
  const header = { invNum: synced.data.invNum, invDate: { time: Date.parse("2026-12-05T12:00+08:00") } };
  const saved = await withStore(invoiceStore.parse(settings), (store) =>
    new CarrierInvoices({ store }, { carrier_id: carrier._id, card_no: "/ABC+123" }, [{}]).saveHeaders([header]),
  );
  expect(saved).toEqual({ added: 0, lackingItems: [] });
});
