// A database that version 0.1.0's own code has written, or is still writing.
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addEveryKind, daysAgo } from "../../cli/demo/campaign.ts";
import { main as checkBatch } from "../../scripts/invoices/check_invoice_batch.ts";
import { DAY, scene, times } from "../support/scene.ts";
import { checkOut, FORMAT_1, hasCommit } from "./release.ts";

const idsOf = (records) => records.map(({ _id }) => String(_id));

describe.skipIf(!hasCommit(FORMAT_1))("from version 0.1.0", () => {
  let old: ReturnType<typeof checkOut>;
  beforeAll(() => {
    old = checkOut(FORMAT_1);
  });
  afterAll(() => old.remove());

  test("its verdicts, waits, spent calls, submissions and codes carry over, with no command", async () => {
    const { campaign, ministry, settings, account, db, records, save, run, post, passTime, expectVerdicts } =
      await scene();
    addEveryKind(campaign);
    const late = campaign.unissued({ day: daysAgo(4) });
    const waiting = campaign.submit("pending not_issued", late);
    await save();
    await old.call("invoices/check_invoice_batch", settings, account, idsOf(campaign.records));
    const submitted = campaign.issued();
    const typed = { inv_num: submitted.number, inv_date: submitted.day, random_number: submitted.random, name: "Amy" };
    const { id } = await old.call("webhooks/store_invoice", settings, account, JSON.stringify(typed));
    const invoices = () => records.find({ tag: "invoice_paper" }).toArray();
    const [before, calls] = [await invoices(), ministry.calls.length];

    await run("verify_invoices");
    expect([await invoices(), ministry.calls.length]).toEqual([before, calls]);
    expect((await post("submit_invoice", typed)).body).toMatchObject({ id, status: "approved" });
    campaign.submit("rejected duplicate", submitted);
    ministry.api.addInvoice(late);
    campaign.expected.set(String(waiting._id), "approved");
    await passTime(DAY);
    await run("verify_invoices");
    await run("validate_carriers");
    await expectVerdicts();
    const counted = await db.collection("fantail_calls").find().toArray();
    expect(new Map(counted.map(({ _id, calls }) => [_id, calls]))).toEqual(ministry.api.queries);
  });

  test("a run of it that is still ending approves no invoice a second time", async () => {
    const { campaign, ministry, settings, account, records, save, run, passTime } = await scene();
    const pairs = times(200, () => campaign.issued()).map((invoice) => times(2, () => campaign.submit("", invoice)));
    await save();
    ministry.misbehave = () => ({ delayMs: Math.random() * 10 });
    await Promise.all([
      old.call("invoices/check_invoice_batch", settings, account, idsOf(pairs.map((pair, n) => pair[n % 2]))),
      checkBatch(settings, account, idsOf(pairs.map((pair, n) => pair[1 - (n % 2)]))),
    ]);
    await passTime(DAY);
    await run("verify_invoices");
    const approved = await records.find({ "fantail.history.status": "approved" }).sort({ _id: 1 }).toArray();
    expect(idsOf(approved)).toEqual(idsOf(pairs.map(([older]) => older)));
    expect(await records.countDocuments({ "data.gov.reason": "duplicate" })).toBe(200);
  });
});
