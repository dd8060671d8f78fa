// format-2.json is a database as version 0.2.0 stores it. Never edit it: a change that fails this test needs a
// migration, and a new format gets a file of its own.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BSON } from "mongodb";
import { expect, onTestFinished, test } from "vitest";
import { scene } from "../support/scene.ts";

const stored = BSON.EJSON.parse(readFileSync(new URL("format-2.json", import.meta.url), "utf8"));
const [winner] = stored.Data;
const invoice = (n) => ({ number: `AB1234000${n}`, day: "2026-09-05", random: "0123" });

test("facts, caps, an erasure, submissions, codes and a draw still hold", async () => {
  const path = mkdtempSync(join(tmpdir(), "fantail-format-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  const { campaign, ministry, db, run, post, read, expectVerdicts } = await scene({
    store: { invoice_date_from: undefined },
    resources: { "f/fantail/file_root": { path } },
  });
  for (const [name, documents] of Object.entries(stored)) await db.collection(name).insertMany(documents);

  const by = (userId) => ({ campaign: "tea", userId });
  campaign.submit("rejected duplicate", invoice(3), by("U4"));
  campaign.submit("rejected wrong_random_number", { ...invoice(2), random: "9999" }, by("U4"));
  campaign.submit("rejected over_limit", ministry.api.addInvoice(invoice(4)), by("U1")).created_timestamp = new Date();
  await run("verify_invoices");
  await expectVerdicts();
  expect(ministry.calls.map(({ form }) => form.invNum)).toEqual([invoice(4).number]);
  expect(await Promise.all(stored.Data.map(read))).toEqual(stored.Data);

  const typed = { inv_num: invoice(1).number, inv_date: "2026-09-05", random_number: "0123" };
  const repeat = await post("submit_invoice", { ...typed, campaign: "tea", user_id: "U1" });
  expect(repeat.body).toMatchObject({ id: String(winner._id), status: "approved", entries: 2 });
  const { winners } = await run("draw_winners", { campaign: "tea", round: "1", seed: "04718263" });
  expect(winners).toMatchObject([{ ticket: 1, person: "6b0f99ee1d3522a9", record: String(winner._id), name: "王○明" }]);
  ministry.api.addCarrier({ barcode: "/ABC+123", code: "a code" });
  expect((await run("sync_carrier_invoices")).by_status).toEqual({ bound: 1 });
});
