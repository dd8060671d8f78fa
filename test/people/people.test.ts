import { ObjectId } from "mongodb";
import { expect, test } from "vitest";
import { eraseRecords } from "../../scripts/lib/verify/people/erase.ts";
import { findRecords } from "../../scripts/lib/verify/people/find.ts";
import { inProcess, typed } from "../intake/support.ts";
import { scene, times, verdictOf } from "../support/scene.ts";

const AMY = { name: "林美麗", phone: "0912345678", email: "amy.lin@example.com", user_id: "M-77001" };
const AS_STORED = { name: AMY.name, phone: AMY.phone, email: AMY.email, userId: AMY.user_id };

test("a lookup finds every spelling of a detail and no one else's, by an index", async () => {
  const stage = await scene();
  const { campaign, run, db, post } = stage;
  const { open } = await inProcess(stage);
  const phones = ["0912345678", "+886 912-345-678", "（０９１２）３４５６７８", 912345678, "+886(0)912345678"];
  const hers = phones.map((phone) => campaign.submit("", campaign.unissued(), { ...AS_STORED, phone }));
  const invoice = campaign.issued({ random: "4821" });
  const wrong = campaign.submit("", invoice, { ...AS_STORED, random_number: "9753", email: " Amy.Lin@EXAMPLE.com" });
  campaign.submit("", campaign.unissued(), { phone: "0912345679", email: "amylin@example.com", userId: "m-77001" });
  times(10, () => campaign.submit("", campaign.issued()));
  await run("verify_invoices");

  const { body } = await post("find_records", { inv_num: `ab-${invoice.number.slice(2)}` });
  expect(body.records).toMatchObject([
    {
      id: String(wrong._id),
      status: "rejected",
      reason: "wrong_random_number",
      name: "林○麗",
      phone: "0912***678",
      history: [{ status: "rejected", meaning: "The random number is not this invoice's" }],
    },
  ]);
  expect(JSON.stringify(body)).not.toMatch(/林美麗|912345678|amy\.lin|M-77001|"9753"/i);

  const find = (criteria) => open((store) => findRecords(store, { limit: 100, ...criteria }));
  await db.command({ profile: 2 });
  for (const criteria of [{ phone: "+886912345678" }, { email: AMY.email }, { user_id: AMY.user_id }]) {
    expect((await find(criteria)).records.map(({ id }) => id)).toEqual(
      [wrong, ...hers.toReversed()].map(({ _id }) => String(_id)),
    );
  }
  expect((await find({ inv_num: invoice.number })).total).toBe(1);
  await db.command({ profile: 0 });
  const plans = await db.collection("system.profile").distinct("planSummary", { "command.find": "Data" });
  expect([plans.length > 3, plans.filter((plan) => plan.includes("COLLSCAN"))]).toEqual([true, []]);

  expect((await find({ phone: AMY.phone, reason: "wrong_random_number" })).total).toBe(1);
  expect(await find({ status: "approved", limit: 3 })).toMatchObject({ total: 10, records: [{}, {}, {}] });
  expect((await find({ reason: "not_issued" })).total).toBe(6);
  await expect(find({})).rejects.toThrow(/give an inv_num/);
  await expect(find({ phone: "-" })).rejects.toThrow(/not a phone/);
});

test("erasing leaves nothing of a person in any collection, and their invoice stays used", async () => {
  const { campaign, run, post, attempt, db, records, read } = await scene();
  await run("save_campaign", { name: "tea", carriers: true, max_entries_per_person: 5 });
  const [invoice, own, synced] = [campaign.issued(), campaign.issued(), campaign.issued()];
  const { id } = (await post("submit_invoice", typed(invoice, { ...AMY, campaign: "tea" }))).body;
  const fromForm = campaign.submit("", own, { ...AS_STORED, address: "忠孝東路 1 號", random_number: "0000" });
  const carrier = campaign.carrier("", AS_STORED, [synced]);
  const others = [campaign.submit("", campaign.issued()), campaign.carrier("", {}, [campaign.unissued()])];
  campaign.submit("", campaign.unissued(), { email: "other@example.com", phone: AMY.phone });
  for (const flow of ["verify_invoices", "validate_carriers", "sync_carrier_invoices"]) await run(flow);
  const note = `${AMY.name} called`;
  await run("review_records", { action: "approve", ids: [String(fromForm._id)], random_number: own.random, note });
  await records.updateOne({ _id: fromForm._id }, { $set: { "data.gov.error_msg": note } });
  await db.collection("fantail_submissions").insertOne({ _id: "a hash by 0.1", record: fromForm._id });
  const everything = async () =>
    JSON.stringify(await Promise.all((await db.collections()).map((each) => each.find().toArray())));
  const { entry, submission } = (await read({ _id: new ObjectId(id) })).fantail;
  const traces = [
    AMY.name,
    AMY.email,
    AMY.user_id,
    "忠孝",
    carrier.data.card_no,
    entry.person,
    submission,
    "a hash by",
  ];
  const [before, othersBefore] = [await everything(), await Promise.all(others.map(read))];
  for (const trace of traces) expect(before).toContain(trace);

  const counts = await run("erase_person", { user_id: AMY.user_id, dry_run: true });
  expect([counts, await everything()]).toMatchObject([{ carriers: 1, purchases: 1, related: 1 }, before]);
  expect((await attempt("erase_person", { user_id: AMY.user_id, phone: AMY.phone })).error.name).toBe("InputError");
  expect((await post("erase_person", { email: AMY.email, dryrun: true })).status).toBe(422);
  const { summary: _, html: __, ...expected } = counts;
  expect((await post("erase_person", { email: AMY.email })).body).toMatchObject({ ...expected, dry_run: false });
  const after = await everything();
  for (const trace of traces) expect(after).not.toContain(trace);
  expect(await Promise.all(others.map(read))).toEqual(othersBefore);

  // Judging again must not free them either.
  await run("save_campaign", { name: "tea", carriers: true, max_entries_per_person: 4 });
  const erased = await records.find({ "fantail.erased": { $exists: true } }).toArray();
  expect(erased.map(verdictOf)).toEqual(times(counts.invoices, () => "approved"));
  const { results } = (
    await post("submit_invoices", {
      invoices: [typed(invoice, { user_id: "U2", campaign: "tea" }), typed(own, { user_id: "U2" }), typed(own)],
    })
  ).body;
  await run("verify_invoices");
  const again = await Promise.all(results.map(({ id }) => read({ _id: new ObjectId(id) })));
  expect(again.map(verdictOf)).toEqual(times(3, () => "rejected duplicate"));
});

test("a collection of another shape is erased through its mapped fields, but not a carrier in mid-sync", async () => {
  const fields = { inv_num: "receipt.no", status: "state", phone: "who.tel", name: "who.name" };
  const stage = await scene({ store: { fields } });
  const { open, submit, bind } = await inProcess(stage);
  await submit(typed(stage.campaign.issued(), AMY));
  await bind({ card_no: "/ABC+123", verification_code: "x", ...AMY });
  const erase = () => open((store) => eraseRecords(store, { "who.tel": AMY.phone }, { dryRun: false }));
  const lease = { owner: "a sync", until: new Date(Date.now() + 60_000) };
  await stage.records.updateOne({ tag: "carrier" }, { $set: { "fantail.lease": lease } });
  await expect(erase()).rejects.toThrow(/being checked or synced/);
  await stage.passTime(120_000);
  expect(await erase()).toEqual({ invoices: 1, carriers: 1, purchases: 0 });
  const left = await stage.records.find().toArray();
  expect(left).toMatchObject([{ receipt: { no: "AB10000001" }, state: "審查中" }]);
  expect(left[0].who).toBeUndefined();
});
