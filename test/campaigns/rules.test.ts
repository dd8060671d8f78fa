import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { allot } from "../../scripts/lib/campaigns/caps.ts";
import { readMoment } from "../../scripts/lib/campaigns/moments.ts";
import { refuseContradictions, ruleInputs } from "../../scripts/lib/campaigns/rule_inputs.ts";
import { judgeBy } from "../../scripts/lib/campaigns/rules.ts";
import { readInput } from "../../scripts/lib/platform/input.ts";

function rulesOf(given) {
  const rules = readInput(z.object(ruleInputs), given);
  refuseContradictions(rules);
  return rules;
}

/** Lines are [name, amount, quantity]. */
function receipt(lines, header = {}) {
  const items = lines.map(([description, amount, quantity = 1]) => ({
    description,
    amount: String(amount),
    quantity: String(quantity),
  }));
  const total = String(lines.reduce((sum, [, amount]) => sum + Number(amount), 0));
  return { seller_name: "全家便利商店 台北店", seller_ban: "01234565", currency: "", total, items, ...header };
}

const lines = (text) => text.split("; ").map((line) => line.split("|"));
const TEA = { items: ["綠茶", "ice tea"] };

test.each([
  [{}, "麵包|35", {}, 1],
  [{ sellers: [], items: ["", " "] }, "麵包|35", {}, 1],
  [{ sellers: ["01234565"] }, "麵包|35", {}, 1],
  [{ sellers: [22555003, "全 家"] }, "麵包|35", {}, 1],
  [{ sellers: [22555003] }, "麵包|35", { seller_name: "22555003" }, "wrong_seller"],
  [{ sellers: ["7-11"] }, "麵包|35", {}, "wrong_seller"],
  [TEA, "ＩＣＥ　ＴＥＡ 600ml|35", {}, 1],
  [TEA, "紅茶|35", {}, "no_matching_items"],
  [{ ...TEA, exclude_items: ["蛋糕"] }, "綠茶蛋糕|35", {}, "no_matching_items"],
  [{ exclude_items: ["菸"], min_amount: 100 }, "香菸|125; 麵包|99", {}, "below_minimum"],
  [{ ...TEA, min_amount: 199 }, "綠茶|199; 麵包|35", {}, 1],
  [{ ...TEA, min_amount: 199 }, "綠茶|210; 綠茶折扣|-12; 麵包|35", {}, "below_minimum"],
  [{ ...TEA, min_amount: 199 }, "綠茶|210; 折價券|-12", {}, "below_minimum"],
  [{ ...TEA, min_quantity: 2 }, "綠茶|30; 綠茶折扣|-5", {}, "below_minimum"],
  [{ ...TEA, min_quantity: 2 }, "綠茶|60|2; 綠茶|-30|-1", {}, "below_minimum"],
  [{ ...TEA, min_quantity: 2 }, "綠茶|30; 綠茶贈品|0", {}, 1],
  [TEA, "綠茶|30; 綠茶|-30|-1; 麵包|35", {}, "below_minimum"],
  [{}, "麵包|35; 點數|-35", {}, "below_minimum"],
  [{ amount_per_entry: 200 }, "米|599.99", {}, 2],
  [{ amount_per_entry: 200 }, "米|199", {}, "below_minimum"],
  [{ amount_per_entry: 1.1 }, "米|3.3", {}, 3],
  [{ min_amount: 0.8 }, "米|0.1; 米|0.7", { total: "0.8" }, 1],
  [{ amount_per_entry: 200, max_entries_per_invoice: 10 }, "米|12,000", { total: "12,000.00" }, 10],
  [{}, "米|100", { currency: "TWD" }, 1],
  [{}, "米|100", { currency: "USD" }, "other_currency"],
  [{}, "米|1e9", { total: null }, "unreadable_amount"],
  [{ min_quantity: 1 }, "米|100|", {}, "unreadable_amount"],
])("%j on %s %j gives %s", (rules, bought, header, expected) => {
  const result = judgeBy(rulesOf(rules)).earn(receipt(lines(bought), header));
  expect(result.earned ?? result.reason).toBe(expected);
});

test("each sentence for the shopper gives the rule's figure", () => {
  const said = (rules) => judgeBy(rulesOf(rules)).earn(receipt([["綠茶", 35]])).message;
  expect(said({ min_amount: 199 })).toBe("單張發票消費金額須滿 199 元。");
  expect(said({ ...TEA, amount_per_entry: 50 })).toBe("單張發票活動商品的金額須滿 50 元。");
  expect(said({ min_quantity: 2 })).toContain(" 2 件");
  expect(said({ sellers: ["萊爾富"] })).toContain("萊爾富");
  expect(said({ items: ["咖啡"] })).toContain("咖啡");
});

test.each([
  ["2027-03-31", "2027-03-31T23:59:59.999+08:00"],
  ["２０２７/3/31 23:59", "2027-03-31T23:59:59.999+08:00"],
  ["20270331 12:00", "2027-03-31T12:00:00.000+08:00"],
  ["2027-03-31T04:00:00.000Z", "2027-03-31T12:00:00.000+08:00"],
  ["2027-03-31T12:00:30+09:00", "2027-03-31T11:00:30.000+08:00"],
])("registration until %s lasts through %s", (until, last) => {
  const { screen } = judgeBy(
    rulesOf({ purchase_from: "2027-03-01", purchase_to: "2027-03-29", register_until: until }),
  );
  const time = Date.parse(last);
  expect(["02-28", "03-01", "03-29", "03-30"].map((day) => screen(`2027-${day}`, time)?.reason)).toEqual([
    "out_of_period",
    undefined,
    undefined,
    "out_of_period",
  ]);
  expect(screen("2027-03-01", time + 1)).toMatchObject({ reason: "registered_late" });
});

test.each([
  [{ purchase_from: "2027-04-01", purchase_to: "2027-03-31" }, /purchase_from: .* purchase_to/],
  [{ purchase_from: "2027-04-01", register_until: "2027-03-31" }, /register_until: .* purchase_from/],
  [{ items: ["無糖綠茶"], exclude_items: ["綠 茶"] }, /items: "無糖綠茶" can never count, since exclude_items/],
  [{ sellers: [1234565] }, /sellers: .* leading zeros/],
  [{ sellers: ["22555003, 01234565"] }, /sellers: .* not one tax id/],
  [{ items: ["綠茶、紅茶"] }, /items.0: holds several names/],
  [{ amount_per_entry: 0 }, /amount_per_entry: must be at least 1/],
  [{ register_until: "2027-02-30 10:00" }, /register_until: must be a real day or time/],
])("%j is refused", (rules, message) => {
  expect(() => rulesOf(rules)).toThrow(message);
});

test("entries agree with whole-number arithmetic on cents, in any order of lines", () => {
  const cents = fc.array(fc.integer({ min: -5000, max: 90_000 }), { minLength: 1, maxLength: 8 });
  const text = (amount) => (amount / 100).toFixed(2);
  const property = fc.property(cents, fc.integer({ min: 100, max: 20_000 }), (amounts, per) => {
    const total = amounts.reduce((sum, amount) => sum + amount);
    const bought = receipt(
      amounts.map((amount) => ["米", text(amount)]),
      { total: text(total) },
    );
    const result = judgeBy(rulesOf({ amount_per_entry: text(per) })).earn(bought);
    expect(result.earned ?? 0).toBe(Math.max(0, Math.floor(total / per)));
  });
  fc.assert(property, { seed: 13, numRuns: 300 });
});

test("any instant, written in any zone, is read back", () => {
  const seconds = fc.integer({ min: 0, max: 4e9 });
  const property = fc.property(seconds, fc.integer({ min: 0, max: 12 }), (second, hours) => {
    const local = new Date((second + hours * 3600) * 1000).toISOString().slice(0, 19);
    expect(readMoment(`${local}+${String(hours).padStart(2, "0")}:00`).first).toBe(second * 1000);
  });
  fc.assert(property, { seed: 13 });
});

test("an invoice that crosses a cap gets what is left, and one over the day's cap takes no room", () => {
  const rules = rulesOf({ max_entries_per_person: 6, max_invoices_per_person_per_day: 2 });
  const invoices = lines("a|2; a|1; a|9; b|5; c|1").map(([day, earned]) => ({ day, earned: Number(earned) }));
  expect(allot(rules, invoices)).toEqual([
    { entries: 2 },
    { entries: 1 },
    { entries: 0, message: expect.stringContaining(" 2 張") },
    { entries: 3 },
    { entries: 0, message: expect.stringContaining(" 6 次") },
  ]);
});
