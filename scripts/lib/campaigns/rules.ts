// A campaign's rules as pure functions: from a purchase to its entries, or to the reason why it has none.

import Big from "big.js";
import type { Receipt, ReceiptItem } from "../ministry/receipt.ts";
import { folded } from "../ministry/typed_text.ts";
import { memoize } from "../platform/memoize.ts";
import { readMoment } from "./moments.ts";
import { isTaxId, type Rules } from "./rule_inputs.ts";

export interface Refusal {
  status: "rejected" | "needs_review";
  reason:
    | "out_of_period"
    | "registered_late"
    | "campaign_ended"
    | "carriers_excluded"
    | "wrong_seller"
    | "no_matching_items"
    | "below_minimum"
    | "other_currency"
    | "unreadable_amount";
  /** For the shopper, with the rule's figure. */
  message?: string;
}

export interface Earning {
  /** Before the caps for each person. */
  earned: number;
  /** What the lines that count cost, as decimal text. */
  amount: string;
}

export interface Judge {
  /** What can be told without a call, from the day of sale and the time of registration. */
  screen(day: string, registeredAt: number): Refusal | undefined;
  earn(receipt: Receipt): Earning | Refusal;
}

const DECIMAL = /^-?(\d{1,20}(\.\d{0,20})?|\.\d{1,20})$/;
const TAIWAN_DOLLAR = new Set(["", "twd", "ntd", "nt", "nt$", "新台幣", "新臺幣"]);
const UNREADABLE: Refusal = { status: "needs_review", reason: "unreadable_amount" };
const MOST_NAMED = 5;
const ZERO = new Big(0);

/** Prepares the rules once, since judging again runs them on every record. */
export function judgeBy(rules: Rules): Judge {
  const { purchase_from: from, purchase_to: to } = rules;
  const deadline = deadlineOf(rules) ?? Number.POSITIVE_INFINITY;
  const sellerCounts = sellerTest(rules);
  const counts = itemCounts(rules);
  const refusals = refusalsOf(rules);
  return {
    screen(day, registeredAt) {
      if (day < (from ?? day) || day > (to ?? day)) return refusals.period;
      return registeredAt > deadline ? refusals.late : undefined;
    },
    earn(receipt) {
      if (!sellerCounts(receipt)) return refusals.seller;
      const lines = receipt.items.filter(({ description }) => counts(description));
      if (lines.length === 0 && receipt.items.length > 0) return refusals.items;
      if (!TAIWAN_DOLLAR.has(foldedName(receipt.currency))) return { status: "needs_review", reason: "other_currency" };

      const total = decimal(receipt.total ?? "");
      if (total?.lte(ZERO)) return refusals.nothingSpent;
      const sum = sumOf(lines.map(({ amount }) => decimal(amount)));
      if (!total || !sum || lines.length === 0) return UNREADABLE;
      // Bought and returned, or only a coupon that bears the item's name.
      if (sum.lte(ZERO) && lines.some(isRefund)) return refusals.nothingSpent;
      const amount = sum.gt(total) ? total : sum;
      if (rules.min_amount && amount.lt(rules.min_amount)) return refusals.amount;
      if (rules.min_quantity) {
        const quantity = sumOf(lines.map(quantityOf));
        if (!quantity) return UNREADABLE;
        if (quantity.lt(rules.min_quantity)) return refusals.quantity;
      }
      const per = rules.amount_per_entry;
      const entries = per ? amount.minus(amount.mod(per)).div(per).toNumber() : 1;
      if (entries === 0) return refusals.noEntry;
      return { earned: Math.min(entries, rules.max_entries_per_invoice ?? entries), amount: amount.toFixed() };
    },
  };
}

/** The last millisecond in which a record may be registered. */
export function deadlineOf({ register_until }: Rules): number | undefined {
  return register_until ? readMoment(register_until)?.last : undefined;
}

/** Whether a line with this item name counts. */
export function itemCounts(rules: Pick<Rules, "items" | "exclude_items">): (name: string) => boolean {
  const [wanted, excluded] = [rules.items.map(folded), rules.exclude_items.map(folded)];
  if (wanted.length + excluded.length === 0) return () => true;
  return memoize((name: string) => {
    const text = folded(name);
    const has = (part: string): boolean => text.includes(part);
    return (wanted.length === 0 || wanted.some(has)) && !excluded.some(has);
  });
}

function sellerTest({ sellers }: Rules): (receipt: Receipt) => boolean {
  if (sellers.length === 0) return () => true;
  const parts = sellers.map(folded);
  const taxIds = new Set(parts.filter(isTaxId));
  const hasName = itemCounts({ items: parts.filter((part) => !isTaxId(part)), exclude_items: [] });
  const byName = parts.some((part) => !isTaxId(part));
  return ({ seller_ban, seller_name }) => taxIds.has(seller_ban.trim()) || (byName && hasName(seller_name));
}

const foldedName = memoize(folded);

const decimal = memoize((text: string): Big | undefined => {
  const plain = text.trim().replace(/^\+|,(?=\d{3}\b)/g, "");
  return DECIMAL.test(plain) ? new Big(plain) : undefined;
});

function sumOf(numbers: (Big | undefined)[]): Big | undefined {
  return numbers.reduce((sum, number) => number && sum?.plus(number), ZERO);
}

function isRefund({ amount }: ReceiptItem): boolean {
  return decimal(amount)?.lt(ZERO) ?? false;
}

/** Tills print a discount with a quantity of 1, which is not one more item. A return has a negative quantity. */
function quantityOf(line: ReceiptItem): Big | undefined {
  const quantity = decimal(line.quantity);
  return isRefund(line) && !quantity?.lt(ZERO) ? ZERO : quantity;
}

type Broken = "period" | "late" | "seller" | "items" | "nothingSpent" | "amount" | "quantity" | "noEntry";

function refusalsOf(rules: Rules): Record<Broken, Refusal> {
  const { purchase_from: from, purchase_to: to, items } = rules;
  const rejected = (reason: Refusal["reason"], message: string): Refusal => ({ status: "rejected", reason, message });
  const period = from && to ? `${from} 至 ${to}` : from ? `${from} 起` : `${to} 止`;
  const spent = items.length + rules.exclude_items.length > 0 ? "活動商品的金額" : "消費金額";
  const spend = (least?: number): Refusal => rejected("below_minimum", `單張發票${spent}須滿 ${least} 元。`);
  const excluded = rules.exclude_items.length > 0 ? `（${listed(rules.exclude_items)}不列入計算）` : "";
  return {
    period: rejected("out_of_period", `發票日期不在活動期間（${period}）內。`),
    late: rejected("registered_late", `登錄已於 ${rules.register_until} 截止。`),
    seller: rejected("wrong_seller", `此發票不是由活動指定商店（${listed(rules.sellers)}）開立。`),
    items: rejected(
      "no_matching_items",
      `發票上沒有活動商品${items.length > 0 ? `：${listed(items)}` : ""}${excluded}。`,
    ),
    nothingSpent: rules.min_amount ? spend(rules.min_amount) : rejected("below_minimum", `${spent}須大於 0 元。`),
    amount: spend(rules.min_amount),
    quantity: rejected("below_minimum", `單張發票須購買活動商品 ${rules.min_quantity} 件以上。`),
    noEntry: spend(rules.amount_per_entry),
  };
}

function listed(names: string[]): string {
  return names.slice(0, MOST_NAMED).join("、") + (names.length > MOST_NAMED ? "等" : "");
}
