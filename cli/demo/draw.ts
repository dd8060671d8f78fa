// The demo's campaign, from its rules to its winners.
import { mkdtemp } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Collection } from "mongodb";
import type { Closed } from "../../scripts/lib/campaigns/draw_close.ts";
import type { Drawn } from "../../scripts/lib/campaigns/draw_winners.ts";
import { DAY_MS } from "../../scripts/lib/platform/calendar.ts";
import type { StandInMinistry } from "../stand-ins/ministry/server.ts";
import { Campaign, daysAgo, type MadeUp } from "./campaign.ts";
import { printVerdicts, shower } from "./show.ts";

const campaign = "春日茶飲抽獎";
const [DAYS, SHOPPERS, INVOICES] = [21, 70, 180];
const SHOPS = [
  "好鄰超商 信義店",
  "好鄰超商 板橋店",
  "好鄰超商 信義店",
  "大發量販 台中店",
  "好鄰超商 左營店",
  "巷口雜貨",
  "大發量販 台中店",
];
const GOODS = [
  "山嵐烏龍茶",
  "山嵐綠茶",
  "山嵐烏龍茶",
  "山嵐烏龍",
  "山嵐紅茶",
  "鮮奶",
  "山嵐綠茶",
  "山嵐烏龍茶",
  "山嵐紅茶",
];

/** Gives the lines that say where its files are. They are left there to be looked at. */
export async function demoDraw(
  ministry: StandInMinistry,
  records: Collection<MadeUp>,
  resources: object,
): Promise<string> {
  const root = await mkdtemp(join(tmpdir(), "fantail-campaign-"));
  const show = shower({ ...resources, "f/fantail/file_root": { path: root } });
  console.log("\nA campaign: one entry for each NT$100 of tea at two chains, and at most 6 for a person.");
  const rules = { sellers: ["好鄰超商", "大發量販"], items: ["茶"], amount_per_entry: 100, max_entries_per_person: 6 };
  await show("save_campaign", { name: campaign, purchase_from: daysAgo(DAYS + 10), ...rules });
  await records.insertMany(registrations(ministry));
  printVerdicts(await show("verify_invoices", {}));
  await show("recheck_approved", {});

  const prizes = [
    { name: "腳踏車", count: 1 },
    { name: "禮券", count: 3 },
  ];
  const seed_source = "The eight digits of the special prize in the next invoice lottery";
  const list = await show<Closed>("close_entries", { campaign, round: "1", prizes, alternates: 2, seed_source });
  const { winners, alternates } = await show<Drawn>("draw_winners", { campaign, round: "1", seed: "87654321" });
  for (const { ticket, name, phone, prize } of [...winners, ...alternates]) {
    console.log(`  ticket ${String(ticket).padStart(3)}  ${name}  ${phone}  ${prize ?? "(alternate)"}`);
  }
  await show("campaign_report", { campaign, path: "report.html" });
  return `The report:      ${join(root, "report.html")}\nThe ticket list: ${join(root, list.path ?? "")}`;
}

function registrations(ministry: StandInMinistry): MadeUp[] {
  const made = new Campaign(ministry);
  const pick = (from: string[], n: number): string => from[n % from.length] as string;
  return Array.from({ length: INVOICES }, (_, n) => {
    // More come in as the end draws near.
    const age = Math.floor(DAYS * (1 - n / INVOICES) ** 1.6 + (n % 3));
    const [bottles, shopper] = [2 + ((n * 7) % 11), (n * n + 3 * n + (n >> 1)) % SHOPPERS];
    const items = [{ description: pick(GOODS, n), quantity: String(bottles), unitPrice: "35", amount: 35 * bottles }];
    const invoice = ministry.api.addInvoice(
      made.unissued({ number: `EF${20_000_000 + n}`, day: daysAgo(age + 4), seller: pick(SHOPS, n), items }),
    );
    const name = pick([..."陳林黃張李王吳"], shopper) + pick(["怡君", "家豪", "雅婷", "志明", "淑芬", "冠宇"], shopper);
    const record = made.submit("", invoice, { campaign, name, phone: `0900${100_000 + shopper * 7919}` });
    return { ...record, created_timestamp: new Date(Date.now() - age * DAY_MS) };
  });
}
