// Writes a campaign's records to a spreadsheet, in the order of their ids.

import { idText } from "../mongo/ids.ts";
import { InputError } from "../platform/errors.ts";
import type { FileRoot } from "../platform/file_root.resource.ts";
import { maskedContact, maskUserId } from "../platform/masking.ts";
import { fileUnder } from "../platform/paths.ts";
import { checkReplaceable, publish } from "../platform/publish.ts";
import { counted, type Report, report } from "../platform/report.ts";
import { createdAt } from "../records/age.ts";
import { visibleEntries } from "../records/entries.ts";

import { readStatusWords } from "../records/statuses.ts";
import type { Store } from "../records/store.ts";
import type { Status } from "../records/verdict.ts";
import { cellText, csvOf, type Value } from "./export_csv.ts";
import { xlsxOf } from "./export_xlsx.ts";
import { recordsOf } from "./holders.ts";
import { inBatches, type Row, taipeiTime } from "./reading.ts";
import { campaignWithRecords } from "./store.ts";

/** With their widths in a workbook. */
const COLUMNS = {
  id: 26,
  status: 13,
  reason: 20,
  entries: 8,
  registered: 19,
  inv_num: 13,
  inv_date: 12,
  random_number: 15,
  name: 12,
  phone: 14,
  email: 26,
  user_id: 14,
  seller_name: 28,
  seller_ban: 11,
  total: 9,
  amount: 9,
  items: 60,
};
const NAMES = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];

const READ = ["created", ...NAMES.filter((name) => name !== "id" && name !== "registered")] as const;

export interface Exported {
  campaign: string;
  path: string;
  rows: number;
  unmasked: boolean;
}

export async function exportCampaign(
  store: Store,
  input: {
    file_root: FileRoot;
    campaign: string;
    path: string;
    status?: Status;
    unmasked: boolean;
    overwrite: boolean;
  },
): Promise<Exported & Report> {
  const { unmasked, overwrite } = input;
  const { place, path } = fileUnder(input.file_root, input.path);
  if (!/\.(csv|xlsx)$/i.test(path)) throw new InputError("path", `${path} must end in .csv or .xlsx`);
  checkReplaceable(place, path, overwrite);
  const campaign = await campaignWithRecords(store, input.campaign);
  const words = await readStatusWords(store, "invoice");
  const filter = {
    ...recordsOf(store, campaign),
    ...(input.status && { [store.path.status]: words.anyOf(input.status) }),
  };

  let rows = 0;
  async function* batches(): AsyncIterable<Value[][]> {
    // Along the id index, a record whose status changes meanwhile is still met only once.
    for await (const records of inBatches(store, filter, READ, { hint: { _id: 1 } })) {
      rows += records.length;
      yield records.map((record) => rowOf(record, words.meaningOf(record.status), unmasked));
    }
  }
  const columns = NAMES.map((name) => ({ name, width: COLUMNS[name] }));
  await publish(place, path, overwrite, /\.csv$/i.test(path) ? csvOf(NAMES, batches()) : xlsxOf(columns, batches()));
  const summary = `Wrote ${counted(rows, "invoice")} of ${campaign.name} to ${path}, with contact details ${unmasked ? "in full" : "masked"}.`;
  return report(summary, { campaign: campaign.name, path, rows, unmasked });
}

function rowOf(record: Row, status: Status | undefined, unmasked: boolean): Value[] {
  const personal = unmasked
    ? record
    : {
        ...maskedContact(record),
        user_id: maskUserId(cellText(record.user_id)),
        random_number: hidden(record.random_number),
      };
  const row: Record<keyof typeof COLUMNS, Value> = {
    id: idText(record._id),
    status,
    reason: cellText(record.reason),
    entries: visibleEntries(status, record.entries),
    registered: taipeiTime(createdAt(record)),
    inv_num: cellText(record.inv_num),
    inv_date: cellText(record.inv_date),
    random_number: cellText(personal.random_number),
    name: cellText(personal.name),
    phone: cellText(personal.phone),
    email: cellText(personal.email),
    user_id: cellText(personal.user_id),
    seller_name: record.seller_name,
    seller_ban: record.seller_ban,
    total: figure(record.total),
    amount: figure(record.amount),
    items: record.items?.join("; "),
  };
  return NAMES.map((name) => row[name]);
}

function hidden(value: unknown): string {
  return cellText(value) && "***";
}

function figure(text: string | undefined): Value {
  return text && Number.isFinite(Number(text)) ? Number(text) : text;
}
