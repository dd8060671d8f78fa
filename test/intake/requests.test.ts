import fc from "fast-check";
import { ObjectId } from "mongodb";
import { expect, test } from "vitest";
import { daysAgo } from "../../cli/demo/campaign.ts";
import { namedPerson, personOf } from "../../scripts/lib/records/person.ts";
import { unknownFields } from "../../scripts/lib/verify/intake/fields.ts";
import { sealHeld } from "../../scripts/lib/verify/intake/held.ts";
import { scene, times, verdictOf } from "../support/scene.ts";
import { inProcess, typed } from "./support.ts";

test("a person is their first detail, however it is typed", () => {
  const phones = ["0912345678", "+886 912-345-678", "＋８８６（０）９１２３４５６７８", 912345678, "886912345678"];
  expect(new Set(phones.map((phone) => namedPerson({ phone, name: String(phone) }))).size).toBe(1);
  expect(namedPerson({ email: " Amy@Example.com" })).toBe(namedPerson({ phone: "無", email: "ａmy@example.com" }));
  expect(namedPerson({ name: "王 小明" })).toBe(namedPerson({ name: "王小明", email: "-" }));
  expect(namedPerson({ user_id: "u1", phone: phones[0] })).not.toBe(namedPerson({ user_id: "U1", phone: phones[0] }));
  expect(personOf({ _id: 1, name: " " })).not.toBe(personOf({ _id: 2, name: " " }));
  fc.assert(
    fc.property(fc.anything(), (value) => void namedPerson({ user_id: value, phone: value, email: value })),
    { seed: 12 },
  );
});

test("two members with one invoice get a record each, and an unknown field is named", async () => {
  const { campaign, post, attempt } = await scene();
  const fields = typed(campaign.issued(), { phone: "0900000000", store: "Taipei 101" });
  const first = (await post("submit_invoice", { ...fields, user_id: "U1" })).body;
  const second = (await post("submit_invoice", { ...fields, user_id: "U2" })).body;
  expect([first, second]).toMatchObject([{ status: "approved", ignored: ["store"] }, { reason: "duplicate" }]);
  // A refusal is an answer, and no failed run.
  expect(await attempt("submit_invoice", { ...fields, campaign: "never saved" })).toMatchObject({
    ok: true,
    result: { wm_status_code: 400, result: { field: "campaign", ignored: ["store"] } },
  });
  expect(unknownFields({ '{"phone":"0900000000"}': "", 備註: "" }, [])).toEqual(["(not a field's name)", "備註"]);
});

test("a list of 1,000 is stored in one job and in order, with no call", async () => {
  const { campaign, post, records, ministry } = await scene();
  const good = times(996, (at) => typed(campaign.issued(), { user_id: `U${at}` }));
  const invoices = [{ ...good[0], inv_num: "12" }, ...good, { ...good[5], note: "again" }, "text", null];
  const { results } = (await post("submit_invoices", { invoices })).body;
  expect([results[0].field, results[998].field, results[999].field]).toEqual(["inv_num", "body", "body"]);
  expect(results[997]).toEqual({
    ...results[6],
    status: "pending",
    ignored: ["note"],
    check_after: expect.any(String),
  });
  const stored = await records.find().sort({ _id: 1 }).toArray();
  expect(stored.map(({ _id, data }) => [String(_id), data.userId])).toEqual(
    good.map(({ user_id }, at) => [results[at + 1].id, user_id]),
  );
  expect(ministry.calls).toEqual([]);
  const tooMany = await post("submit_invoices", { invoices: [...invoices, good[0]] });
  expect(tooMany).toMatchObject({ status: 400, body: { field: "invoices" } });
});

test("what release 0.1 or a team's own form stored is known again", async () => {
  const stage = await scene();
  const { campaign, records } = stage;
  const { submit, bind } = await inProcess(stage);
  const [named, nameless, own] = times(3, () => campaign.issued());
  const nobody = { name: "", email: "", phone: "" };
  const earlier = [
    { ...campaign.submit("", named), fantail: { submitted: true } },
    { ...campaign.submit("", nameless, nobody), fantail: { submitted: true } },
    campaign.submit("", own, { invNum: `ab-${own.number.slice(2)}` }),
    {
      ...campaign.carrier("", { card_no: "/ABC+123", card_encrypt: campaign.seal("code") }),
      fantail: { submitted: true },
    },
  ];
  await records.insertMany(earlier);
  const carrier = { card_no: "/abc+123", verification_code: "code", user_id: earlier[3].data.userId };
  const again = [
    await submit(typed(named, { phone: "+886900000000", user_id: "dropped by 0.1" })),
    await submit(typed(nameless)),
    await submit(typed(own, { phone: "0900-000-000" })),
    await bind(carrier),
  ];
  expect(again.map(({ id }) => id)).toEqual(earlier.map(({ _id }) => String(_id)));
  await submit(typed(nameless, { user_id: "U2" }));
  await bind({ ...carrier, verification_code: "other" });
  expect(await records.countDocuments()).toBe(6);
});

test("a typo that was acknowledged is stored once, as of when it came, and gets its verdict", async () => {
  const stage = await scene();
  const { campaign, records, run } = stage;
  const { submit, submitAll, bind } = await inProcess(stage);
  const request = { isAcknowledged: true, receivedAt: new Date(Date.now() - 600_000) };
  const invoices = [
    typed(campaign.issued(), { inv_num: "AB123" }),
    typed(campaign.issued(), { inv_date: `03/04/${daysAgo(0).slice(0, 4)}` }),
    typed(campaign.issued(), { email: "nobody" }),
  ];
  const { results } = await submitAll({ invoices }, request);
  for (const [at, fields] of invoices.entries()) expect((await submit(fields, request)).id).toBe(results[at].id);
  await run("verify_invoices");
  const stored = await records.find().sort({ _id: 1 }).toArray();
  expect(stored.map(verdictOf)).toEqual(["rejected malformed", "needs_review ambiguous", "approved"]);
  expect(stored[0].created_timestamp).toEqual(request.receivedAt);
  const { id } = await bind({ card_no: "/ABC", verification_code: "Code&1" }, request);
  expect((await records.findOne({ _id: new ObjectId(id) })).data.card_no).toBe("/ABC");
});

test("a held request fails its job until it can be stored", async () => {
  const { campaign, attempt, run, records, account } = await scene();
  const fields = typed(campaign.issued(), { phone: "0900000000", campaign: "Tea" });
  const receivedAt = new Date(Date.now() - 60_000);
  const args = {
    flow: "submit_invoice",
    since: Date.now(),
    sealed: await sealHeld({ fields, receivedAt, isAcknowledged: true }, account),
  };
  expect((await attempt("store_held_request", args)).error.message).toContain("no campaign is saved");
  await run("save_campaign", { name: "tea" });
  await run("store_held_request", args);
  expect(await records.find().toArray()).toMatchObject([{ created_timestamp: receivedAt, data: { campaign: "tea" } }]);
});
