import { idText } from "../../mongo/ids.ts";
import { counted, type Report, report } from "../../platform/report.ts";
import { meaningOf } from "../../records/reasons.ts";
import { KIND_NAMES, KINDS, kindOf, STATUS_FIELD, type StoredRecord, WORKING_FIELDS } from "../../records/record.ts";
import { readStatusWords } from "../../records/statuses.ts";
import type { Store } from "../../records/store.ts";

const ROWS_DRAWN = 100;

export interface ReviewList {
  total: number;
  by_reason: Record<string, number>;
  records: ReturnType<typeof rowOf>[];
}

/** The records that need a person, those that have waited longest first. */
export async function listForReview(store: Store, limit: number, reason?: string): Promise<ReviewList & Report> {
  const kinds = await Promise.all(
    KIND_NAMES.map(async (kind) => ({
      tag: KINDS[kind].tag,
      [STATUS_FIELD]: (await readStatusWords(store, kind)).anyOf("needs_review"),
    })),
  );
  const filter = { $or: kinds, ...(reason && { "data.gov.reason": reason }) };
  const projection = { ...WORKING_FIELDS, "data.gov.gov_status": 1 };
  const [found, groups] = await Promise.all([
    store.records.find(filter, { projection, sort: { updated_timestamp: 1 }, limit }).toArray(),
    store.records
      .aggregate<{ _id: unknown; count: number }>([{ $match: filter }, { $sortByCount: "$data.gov.reason" }])
      .toArray(),
  ]);
  const reasons = groups.map(({ _id, count }) => ({ reason: shown(_id) || "none", meaning: meaningOf(_id), count }));
  const total = reasons.reduce((sum, { count }) => sum + count, 0);
  const records = found.map(rowOf);
  const sentence = `${counted(total, "record")} ${total === 1 ? "needs" : "need"} a person.`;
  const data = { total, by_reason: Object.fromEntries(reasons.map((row) => [row.reason, row.count])), records };
  return report(sentence, data, [
    { title: "By reason", rows: reasons, chart: "count" },
    { title: "Longest waiting", rows: records.slice(0, ROWS_DRAWN) },
  ]);
}

function rowOf(record: StoredRecord): Record<"id" | "kind" | "number" | "date" | "reason" | "gov_status", string> {
  const { invNum, card_no, invDate, gov } = record.data;
  return {
    id: idText(record._id),
    kind: kindOf(record) ?? "",
    number: shown(invNum ?? card_no),
    date: shown(invDate),
    reason: shown(gov?.reason),
    gov_status: shown(gov?.gov_status),
  };
}

/** As it is stored, since that is what the person has to judge. */
function shown(value: unknown): string {
  return (typeof value === "string" ? value : JSON.stringify(value ?? "").replace(/^"|"$/g, "")).slice(0, 40);
}
