// Collections that are not shaped like ours.
import fc from "fast-check";
import { expect, test } from "vitest";
import { DEFAULT_PATHS, nested, pathsOf, problemWith } from "../../scripts/lib/records/fields.ts";
import { invoiceStore } from "../../scripts/lib/records/invoice_store.resource.ts";
import { scene, times } from "../support/scene.ts";

test("a field or a tag that no record has is the set-up's fault, and mapping it fixes that", async () => {
  const { campaign, ministry, settings, attempt, run, records, expectVerdicts } = await scene();
  times(25, () => {
    const record = campaign.submit("approved", campaign.issued());
    const { random_number: randomNumber, ...data } = record.data;
    Object.assign(record, { tag: "receipt", data: { ...data, randomNumber } });
  });
  const failure = async () => Object.values((await attempt("verify_invoices")).error).join(": ");
  expect(await failure()).toMatch(/^SetupError: .*"invoice_paper".*"receipt".*invoice_tag/);
  settings.invoice_tag = "receipt";
  expect(await failure()).toMatch(/^SetupError: .*data\.random_number.*fields\.random_number/);
  expect([await records.find().toArray(), ministry.calls]).toEqual([campaign.records, []]);
  settings.fields = { random_number: "data.randomNumber" };
  await run("verify_invoices");
  await expectVerdicts();
});

test("a flat collection with no tags is checked, reviewed and rechecked in place", async () => {
  const fields = {
    ...{ inv_num: "no", inv_date: "sale.day", random_number: "code", tag: "", phone: "tel" },
    ...{ status: "status", reason: "check.why", message: "check.text", gov_status: "check.gov" },
    ...{ created: "at", updated: "seen" },
  };
  const { campaign, run, records } = await scene({ store: { fields, status_pending: "new", status_approved: "ok" } });
  const [twice, mistyped] = times(2, () => campaign.issued());
  const flat = ({ number, day, random }, at) => ({
    no: number,
    sale: { day, till: 3 },
    code: random,
    status: "new",
    at,
  });
  const made = [flat(twice, new Date(2e12)), flat(twice, new Date(1e12)), flat({ ...mistyped, day: "03/04/2026" })];
  await records.insertMany(made);
  await run("verify_invoices");
  const [row] = (await run("list_for_review")).records;
  await run("review_records", { action: "approve", ids: [row.id], inv_date: mistyped.day });
  mistyped.status = "作廢";
  await run("recheck_approved");
  const stored = await records.find().sort({ _id: 1 }).toArray();
  expect(stored).toMatchObject([
    { status: "審核失敗", check: { why: "duplicate", text: "此發票已經登錄過。" } },
    { status: "ok", check: { why: "", gov: "已確認" }, seen: expect.any(Date) },
    { status: "審核失敗", check: { why: "voided" }, sale: { day: mistyped.day.replaceAll("-", ""), till: 3 } },
  ]);
  expect(new Set(stored.flatMap(Object.keys))).toEqual(new Set([...Object.keys(made[0]), "check", "seen", "fantail"]));
});

test("a key or a path that cannot be right is refused, with the nearest key that is", () => {
  const problem = (more) => invoiceStore.safeParse({ uri: "mongodb://db", ...more }).error?.issues[0].message;
  expect(problem({ colection: "Data" })).toMatch(/"colection".*nearest is collection/);
  expect(problem({ fields: { randomNumber: "data.r" } })).toMatch(/"randomNumber".*nearest is random_number/);
  expect(problem({ fields: { status: "data" } })).toMatch(/must be stored apart/);
  expect(problem({ fields: { status: "$where" } })).toMatch(/status must be a dotted path/);
  expect(problem({ fields: { status: "" } })).toMatch(/status must be a dotted path/);
  expect(problem({ fields: { phone: "fantail.phone" } })).toMatch(/under fantail/);
  expect(problem({ fields: { tag: "" } })).toBeUndefined();
});

test("any paths that are accepted keep every value apart", () => {
  const path = fc.array(fc.constantFrom("a", "b", "data", "gov", "$x", "", "0"), { minLength: 1, maxLength: 3 });
  const mapping = fc.dictionary(
    fc.constantFrom(...Object.keys(DEFAULT_PATHS)),
    path.map((names) => names.join(".")),
    { maxKeys: 4 },
  );
  const isKeptApart = (mapped) => {
    const paths = pathsOf(mapped);
    fc.pre(!problemWith(paths));
    const document = nested(paths, Object.fromEntries(Object.keys(paths).map((field) => [field, field])));
    return Object.entries(paths).every(
      ([field, at]) => !at || at.split(".").reduce((inner, key) => inner[key], document) === field,
    );
  };
  fc.assert(fc.property(mapping, isKeptApart), { seed: 10, numRuns: 300 });
});
