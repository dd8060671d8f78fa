// A campaign's flows in the order of its life, on 1,000 registrations and on ten times as many.
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import type { Engine } from "../engines.ts";
import { growthRows, Timer } from "../growth.ts";
import { inScratchFolder } from "../row.ts";
import type { Stage } from "../stage.ts";
import type { NotedRow } from "../table.ts";

/** For each unit of size. */
const [IMPORTED, POSTED, PEOPLE] = [900, 100, 250];
const campaign = "tea";
const RULES = { name: campaign, items: ["茶"], amount_per_entry: 35, max_entries_per_person: 100 };
const TERMS = { campaign, round: "1", prizes: [{ name: "Teapot", count: 10 }], seed_source: "Made up" };

export async function campaignFlows(): Promise<NotedRow[]> {
  const receiver = createServer((request, response) => request.resume().on("end", () => response.end()));
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}`;
  try {
    return await growthRows((...given) => inScratchFolder((root) => timeAll(...given, root, url)), 10);
  } finally {
    receiver.close();
  }
}

async function timeAll(engine: Engine, stage: Stage, size: number, root: string, url: string): Promise<Timer> {
  const resources = {
    ...(await stage.load([])).resources,
    "f/fantail/file_root": { path: root },
    "f/fantail/callback": { url, secret: `whsec_${randomBytes(32).toString("base64")}` },
  };
  const phoneOf = (person: number): string => `09${10_000_000 + (person % (size * PEOPLE))}`;
  const all = size * (IMPORTED + POSTED);
  const rows = Array.from({ length: all }, (_, at) => {
    const { number, day, random } = stage.campaign.issued();
    return { inv_num: number, inv_date: day, random_number: random, name: "王小明", phone: phoneOf(at) };
  });
  const invoices = rows.splice(0, size * POSTED);
  const lines = [Object.keys(rows[0] ?? {}), ...rows.map(Object.values)];
  await writeFile(join(root, "rows.csv"), lines.join("\n"));
  await engine.run("save_campaign", RULES, resources);

  const timer = new Timer(engine, resources);
  const onAll = (label: string, expected: string, args: object): Promise<void> =>
    timer.time(label, all, expected, () => args);
  let person = 0;
  await timer.time("import_invoices", rows.length, `"imported":${rows.length}`, () => ({ path: "rows.csv", campaign }));
  await timer.time("submit_invoices", invoices.length, '"status":"pending"', () => ({ invoices, campaign }));
  await onAll("verify_invoices with a cap", `"approved":${all}`, { limit: all });
  await onAll("send_callbacks", `${all}`, { limit: all });
  await onAll("save_campaign that changes all", `"changed":${all}`, { ...RULES, amount_per_entry: 70 });
  await onAll("campaign_report", `"entries":${all}`, { campaign });
  await onAll("export_campaign", `"rows":${all}`, { campaign, path: "all.xlsx" });
  await onAll("close_entries", `"tickets":${all}`, TERMS);
  await onAll("draw_winners", `"tickets":${all}`, { campaign, round: "1", seed: "04718263" });
  await timer.time("find_records", 1, '"total":4', () => ({ phone: phoneOf(person++) }));
  // An erasure reads every unusual value of its field, so it may grow with the collection.
  await onAll("erase_person", '"invoices":4', { phone: phoneOf(0) });
  await onAll("purge_campaign", '"dry_run":false', { campaign });
  return timer;
}
