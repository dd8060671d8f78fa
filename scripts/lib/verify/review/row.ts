// One record as a reviewer sees it. Contact details are masked, and the random number is only said to be right or wrong.
import type { ReceiptItem } from "../../ministry/receipt.ts";
import { readRandom } from "../../ministry/typed_invoice.ts";
import { onlyReading } from "../../ministry/typed_text.ts";
import { idText } from "../../mongo/ids.ts";
import { maskedContact } from "../../platform/masking.ts";
import { byAge, createdAt } from "../../records/age.ts";
import type { RecordContext } from "../../records/context.ts";
import { personOf } from "../../records/person.ts";
import { meaningOf } from "../../records/reasons.ts";
import type { StoredRecord } from "../../records/record.ts";
import { type Facts, newestHeader } from "../facts.ts";

const MOST_ITEMS = 30;
const MOST_OTHERS = 10;

const CORRECT = "Correct the value from the receipt, or reject";
const COMPARE = "Approve the record of whoever has the receipt, and reject the others";
const REQUEUE = "Requeue it, or decide from the receipt";

const NEXT_STEPS: Record<string, string> = {
  ambiguous: `${CORRECT}. If the values are clear, it is the order of its copies that is not: approve the first`,
  future_date: CORRECT,
  other_date: CORRECT,
  other_number: REQUEUE,
  contested: COMPARE,
  possible_duplicate: COMPARE,
  older_copy_waits: "Decide the older record first",
  call_budget_spent: REQUEUE,
  too_many_failures: REQUEUE,
  undecryptable: "Reject it, and ask its owner to bind the carrier again",
  unknown_campaign: "Save the campaign under this name, or reject",
};

interface Registration {
  id: string;
  status: string;
  reason: string;
  created: string | null;
  submitter: string;
  /** Unknown until the ministry has given the items for one. */
  random_number: "right" | "wrong" | "unreadable" | "unknown";
}

export interface ReviewRow extends Registration {
  kind: string;
  campaign: string;
  /** As they were typed. */
  number: string;
  date: string;
  meaning: string;
  next: string;
  gov_status: string;
  ministry: Record<"date" | "seller" | "seller_ban" | "total" | "currency", string>;
  items: ReceiptItem[];
  others: (Registration & { same_person: boolean })[];
}

export function rowOf(
  { words, queue }: RecordContext,
  record: StoredRecord,
  facts: Facts | undefined,
  others: StoredRecord[],
): ReviewRow {
  const registration = (each: StoredRecord): Registration => {
    const [created, random] = [new Date(createdAt(each)), onlyReading(readRandom(each.random_number))];
    const right = facts?.worked?.random;
    return {
      id: idText(each._id),
      status: words.meaningOf(each.status) ?? "unknown",
      reason: shown(each.reason),
      created: created.toJSON(),
      submitter: Object.values(maskedContact(each)).filter(Boolean).join(" "),
      random_number: !random
        ? queue.kind === "invoice"
          ? "unreadable"
          : "unknown"
        : !right
          ? "unknown"
          : random === right
            ? "right"
            : "wrong",
    };
  };
  const own = registration(record);
  const isInDoubt = own.status === "approved";
  const reason = isInDoubt ? shown(record.fantail?.recheck?.reason) : own.reason;
  const [header, receipt] = [newestHeader(facts), facts?.worked?.receipt ?? record.fantail?.receipt];
  return {
    ...own,
    reason,
    kind: queue.kind,
    campaign: shown(record.campaign),
    number: shown(record.inv_num ?? record.card_no),
    date: shown(record.inv_date),
    meaning: `${isInDoubt ? "Approved, but its recheck gave no clear answer. " : ""}${meaningOf(reason)}`,
    next: isInDoubt ? "Recheck it, approve to keep it, or reject" : (NEXT_STEPS[reason] ?? "Approve or reject it"),
    gov_status: header?.gov_status ?? shown(record.gov_status),
    ministry: {
      date: header?.day ?? "",
      seller: receipt?.seller_name ?? "",
      seller_ban: receipt?.seller_ban ?? "",
      total: receipt?.total ?? "",
      currency: receipt?.currency ?? "",
    },
    items: receipt?.items.slice(0, MOST_ITEMS) ?? [],
    others: others
      .sort(
        (a, b) =>
          Number(a.reason === "wrong_random_number") - Number(b.reason === "wrong_random_number") || byAge(a, b),
      )
      .slice(0, MOST_OTHERS)
      .map((other) => ({ ...registration(other), same_person: personOf(other) === personOf(record) })),
  };
}

/** As it is stored, since that is what the person has to judge. */
export function shown(value: unknown): string {
  return (typeof value === "string" ? value : JSON.stringify(value ?? "").replace(/^"|"$/g, "")).slice(0, 40);
}
