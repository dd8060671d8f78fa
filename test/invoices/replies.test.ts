// The client and the verdicts, against replies that are served as they were captured.
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { startMinistry } from "../../cli/stand-ins/ministry/server.ts";
import { drawOf, prizeOf } from "../../scripts/lib/lottery/prizes.ts";
import { codeCipher, readSealed } from "../../scripts/lib/ministry/card_code.ts";
import { Ministry, sign } from "../../scripts/lib/ministry/client.ts";
import { Failure } from "../../scripts/lib/ministry/failures.ts";
import { receiptOf } from "../../scripts/lib/ministry/receipt.ts";
import { invoiceReply } from "../../scripts/lib/ministry/replies.ts";
import { twEinvoice } from "../../scripts/lib/ministry/tw_einvoice.resource.ts";
import { answerOf, learnedFrom } from "../../scripts/lib/verify/facts.ts";
import { lenientTerms, screen, verdictOfFacts, verdictOfHeader } from "../../scripts/lib/verify/judge.ts";
import { periodRules } from "../../scripts/lib/verify/rules.ts";
import { hasShared, sharedSample } from "../support/shared.ts";

function verdictOfReply(invoice, reply, now) {
  const answer = answerOf(invoice, reply, now);
  if (answer instanceof Failure) return answer;
  return verdictOfFacts(invoice, learnedFrom(invoice, reply, answer), lenientTerms(now));
}

function verdictOfDate(inv_date, period, now) {
  const verdict = screen({ inv_num: "AB12345678", inv_date, random_number: "0123" }, periodRules(period), now);
  return "status" in verdict ? verdict : undefined;
}

const NOW = new Date("2023-08-01T00:00:00Z");
const CARRIER = { barcode: "/ABC+123", code: "1234" };

async function clientOf(mischief) {
  const standIn = await startMinistry();
  onTestFinished(() => standIn.stop());
  standIn.misbehave = () => mischief;
  const line = { uuid: "u", timeoutSeconds: 5, turn: async () => {}, now: () => new Date() };
  return new Ministry(twEinvoice.parse(standIn.resource), line);
}

const served = (name) => clientOf({ body: sharedSample(`mof/${name}.json`) });

describe.skipIf(!hasShared)("samples", () => {
  test("signatures", () => {
    for (const { params, apiKey, signature } of JSON.parse(sharedSample("mof/signature-vectors.json"))) {
      expect(sign(params, apiKey)).toBe(signature);
    }
  });

  test("encrypted codes", async () => {
    const { SECRET_KEY, vectors } = JSON.parse(sharedSample("mof/card-encrypt-vectors.json"));
    for (const { plaintext, card_encrypt } of vectors) {
      expect(await codeCipher(SECRET_KEY).decrypt(readSealed(card_encrypt))).toBe(plaintext);
      expect(await codeCipher(`${SECRET_KEY}x`).decrypt(readSealed(card_encrypt))).toBeUndefined();
    }
  });

  test.each([
    ["detail-v06-ok", "AB12345678", "2023-04-08", { status: "approved", receipt: { total: "129" } }],
    ["detail-v05-negative-line", "AB12345679", "2020-10-28", { status: "approved", receipt: { total: "35" } }],
    [
      "detail-v05-decimal-quantity",
      "AB12345680",
      "2021-11-28",
      { receipt: { items: [{ quantity: "4.731", unit_price: "31.3" }] } },
    ],
    ["detail-2015", "AB12345682", "2015-02-26", { status: "approved", receipt: { total: "10.00" } }],
    ["INVENTED-detail-not-issued", "AB12345678", "2023-04-08", { status: "rejected", reason: "not_issued" }],
    ["INVENTED-detail-wrong-random", "AB12345678", "2023-04-08", { status: "rejected", reason: "wrong_random_number" }],
  ])("%s", async (name, number, day, verdict) => {
    const invoice = { number, day, random: "0123" };
    expect(verdictOfReply(invoice, await (await served(name)).invoiceDetail(invoice), NOW)).toMatchObject(verdict);
  });

  test("a header, and errors", async () => {
    const invoice = { number: "AB12345681", day: "2022-12-02" };
    const ask = async (name) => (await served(name)).invoiceHeader(invoice);
    expect(verdictOfHeader(invoice, answerOf(invoice, await ask("header-v05-ok"), NOW))).toEqual({
      status: "approved",
      gov_status: "已確認",
    });
    expect(await ask("error-951")).toMatchObject({ reason: "stamp_expired" });
    await expect(ask("error-904")).rejects.toThrow("code 904");
    await expect(ask("error-998")).rejects.toThrow("Check app_id");
  });

  test("every carrier reply", async () => {
    expect(await (await served("INVENTED-carrier-agg-ok")).carrierAccepted(CARRIER)).toBe(true);
    expect(await (await served("INVENTED-error-919")).carrierAccepted(CARRIER)).toBe(false);
    const list = await (await served("carrier-header-v03")).carrierInvoices(CARRIER, { from: "", to: "", page: 1 });
    expect(list).toMatchObject({
      more: false,
      invoices: [{ invNum: "AB12345683", amount: "16", invDate: { time: 1520611200000 } }],
    });
    const items = async (name, number) => (await served(name)).carrierInvoiceItems(CARRIER, { number, day: "" });
    expect((await items("carrier-detail-v03-repeated-rownum", "AB12345684")).map(({ amount }) => amount)).toEqual([
      "200",
      "50",
      "0",
    ]);
    expect(await items("carrier-detail-v05", "AB12345685")).toMatchObject([
      { quantity: "1", unitPrice: "50", amount: "50" },
    ]);
  });

  test("every tier of term 11204, and the near misses", async () => {
    const sample = JSON.parse(sharedSample("mof/winning-11204.json"));
    const draw = drawOf(await (await served("winning-11204")).winningList("11204"));
    const prize = (digits) => Object.values(prizeOf(`AB${digits}`, draw)).slice(1);
    const spoil = (digits, at) => digits.slice(0, at) + ((Number(digits[at]) + 1) % 10) + digits.slice(at + 1);
    expect(prize(sample.superPrizeNo)).toEqual(["special", 10_000_000]);
    expect(prize(sample.spcPrizeNo)).toEqual(["grand", 2_000_000]);
    const lower = [
      ["second", 40_000],
      ["third", 10_000],
      ["fourth", 4000],
      ["fifth", 1000],
      ["sixth", 200],
    ];
    for (const first of [sample.firstPrizeNo1, sample.firstPrizeNo2, sample.firstPrizeNo3]) {
      expect(prize(first)).toEqual(["first", 200_000]);
      for (let at = 0; at < 8; at++) expect(prize(spoil(first, at))).toEqual(lower[at] ?? ["none", 0]);
    }
    for (const whole of [sample.superPrizeNo, sample.spcPrizeNo]) {
      for (let at = 0; at < 8; at++) expect(prize(spoil(whole, at))).toEqual(["none", 0]);
    }
    const list = await (await clientOf({ body: JSON.stringify({ ...sample, sixthPrizeNo2: "007" }) })).winningList(
      "11204",
    );
    expect(prizeOf("AB12345007", drawOf(list)).tier).toBe("sixth");
    expect(drawOf({ ...list, firstPrizeNo2: "7114379" })).toBeUndefined();
  });
});

test("a reply that is not about the carrier binds nothing", async () => {
  for (const body of ['{"code":200}', '{"code":200,"cardNo":"/ZZZZZZZ","carriers":[]}', "[]", "null"]) {
    expect(await (await clientOf({ body })).carrierAccepted(CARRIER)).toBeInstanceOf(Failure);
  }
});

test("a redirect is not followed", async () => {
  const elsewhere = await startMinistry();
  onTestFinished(() => elsewhere.stop());
  const client = await clientOf({ status: 307, headers: { location: elsewhere.resource.base_url } });
  expect(await client.carrierAccepted(CARRIER)).toMatchObject({ reason: "http_error" });
  expect(elsewhere.calls).toEqual([]);
});

test("a new code gets a salt of its own, and opens again", async () => {
  const cipher = codeCipher("a secret");
  const [first, second] = (await Promise.all([cipher.encrypt("Ab 驗+"), cipher.encrypt("Ab 驗+")])).map(readSealed);
  expect(first.subarray(0, 32)).not.toEqual(second.subarray(0, 32));
  expect(await codeCipher("a secret").decrypt(first)).toBe("Ab 驗+");
});

test("totals are exact", () => {
  const total = (...amounts) =>
    receiptOf(
      {},
      amounts.map((amount) => ({ amount })),
    ).total;
  expect([total("0.1", "0.2"), total("-0.5", "0.25"), total("9007199254740993", "1"), total("1", "n/a")]).toEqual([
    "0.3",
    "-0.25",
    "9007199254740994",
    null,
  ]);
});

test("days turn at midnight in Taipei", () => {
  const [before, after] = [new Date("2023-07-07T15:59:59Z"), new Date("2023-07-07T16:00:00Z")];
  expect(verdictOfDate("2023-07-05", {}, before)).toEqual({ status: "pending", reason: "too_young", due_at: after });
  expect(verdictOfDate("2023-07-05", {}, after)).toBeUndefined();
  expect(verdictOfDate("2023-07-08", {}, before).reason).toBe("future_date");
  const period = { invoice_date_from: "2023-07-01", invoice_date_to: "2023-07-02" };
  expect(
    ["2023-06-30", "2023-07-01", "2023-07-02", "2023-07-03"].map((day) => verdictOfDate(day, period, after)?.reason),
  ).toEqual(["out_of_period", undefined, undefined, "out_of_period"]);
  const unissued = { invNum: "AB12345678", invStatus: "該筆發票並無開立" };
  const status = (now) =>
    verdictOfReply({ number: "AB12345678", day: "2023-06-30", random: "0123" }, unissued, now).status;
  expect([status(before), status(after)]).toEqual(["pending", "rejected"]);
});

test("only a confirmed reply with this number, this date and items approves, however a reply is damaged", () => {
  const invoice = { number: "AB12345678", day: "2023-07-05", random: "0123" };
  const good = {
    invNum: invoice.number,
    invDate: "20230705",
    invStatus: "已確認",
    buyerBan: "",
    details: [{ amount: "1" }],
  };
  const near = fc.constantFrom(
    "",
    " 已確認",
    "作廢已確認",
    "20230706",
    "AB12345679",
    "12345675",
    undefined,
    null,
    [],
    [{}],
  );
  const damage = fc.dictionary(fc.constantFrom(...Object.keys(good), "amount"), fc.oneof(near, fc.jsonValue()), {
    maxKeys: 2,
  });
  let approvals = 0;
  fc.assert(
    fc.property(damage, (changes) => {
      const body = JSON.parse(JSON.stringify({ ...good, ...changes }));
      const reply = invoiceReply.safeParse(body).data;
      if (!reply || verdictOfReply(invoice, reply, NOW).status !== "approved") return;
      approvals += 1;
      expect(body).toMatchObject({ invNum: good.invNum, invDate: good.invDate, invStatus: good.invStatus });
      expect(body.details.length).toBeGreaterThan(0);
      expect(String(body.buyerBan)).not.toMatch(/[1-9]/);
    }),
    { seed: 919, numRuns: 5000 },
  );
  expect(approvals).toBeGreaterThan(100);
});
