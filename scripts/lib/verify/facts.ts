// What the ministry has said of one invoice. Verdicts are derived from it, so no call is made for what is known.

import type { Collection, Document } from "mongodb";
import { Failure } from "../ministry/failures.ts";
import type { QrProof } from "../ministry/qr.ts";
import { type KeptReceipt, receiptOf } from "../ministry/receipt.ts";
import type { InvoiceReply } from "../ministry/replies.ts";
import { isVoidStatus } from "../ministry/replies.ts";
import { invoiceKey } from "../ministry/term.ts";
import type { Invoice } from "../ministry/typed_invoice.ts";
import { insertNew } from "../mongo/bulk.ts";
import { readIsoDay } from "../platform/calendar.ts";
import type { Store } from "../records/store.ts";

/** A lookup. Without a random number it asks only for the header. */
export interface Question extends Omit<Invoice, "random"> {
  random?: string;
  proof?: QrProof;
}

export interface Answer {
  at: Date;
  /** The ministry's own word. */
  gov_status: string;
  says: "valid" | "voided" | "not_issued" | "business_buyer" | "other_status" | "other_number";
  /** The ministry's day of sale, wherever it has the invoice. */
  day?: string;
  /** Items are withheld when the random number is wrong. */
  items: "listed" | "empty" | "withheld";
}

export interface Facts {
  /** The term and the number. */
  _id: string;
  /** The last answer to each question. As objects, no two would have one shape, which slows all code that sees them. */
  answers: Map<string, Answer>;
  /** The random number that the ministry gave the items for. */
  worked?: { random: string; at: Date; receipt: KeptReceipt };
}

const CONFIRMED = "已確認";
const NOT_ISSUED = "該筆發票並無開立";

/** MongoDB stores a map as an object, and gives it back as one. */
interface StoredFacts extends Omit<Facts, "answers"> {
  answers?: Record<string, Answer>;
  /** When the ministry was last not to be believed. An answer of that time may be stored late, by a slower job. */
  disbelieved?: { from: Date; to: Date };
}

function factsIn<Shape extends Facts | StoredFacts = Facts>(store: Store): Collection<Shape> {
  return store.own("facts");
}

export async function readFacts(store: Store, keys: string[]): Promise<Map<string, Facts>> {
  if (keys.length === 0) return new Map();
  const found = await factsIn<StoredFacts>(store)
    .find({ _id: { $in: keys } }, { batchSize: keys.length + 1 })
    .toArray();
  return new Map(found.map((facts) => [facts._id, believed(facts)]));
}

function believed({ answers = {}, disbelieved, ...facts }: StoredFacts): Facts {
  const isBelieved = ({ at }: Answer): boolean => !disbelieved || at < disbelieved.from || at > disbelieved.to;
  return { ...facts, answers: new Map(Object.entries(answers).filter(([, answer]) => isBelieved(answer))) };
}

/** A no about a forged check field must not count against the owner's typed values, so it has a name of its own. */
export function nameOf({ day, random, proof }: Question): string {
  const typed = random ? `${day} ${random}` : day;
  return proof ? `${typed} ${Buffer.from(proof.seller_id + proof.encrypt).toString("hex")}` : typed;
}

/** A reply that names no invoice, or dates none that it says it has, says nothing. */
export function answerOf({ number, day: asked }: Question, reply: InvoiceReply, at: Date): Answer | Failure {
  const gov_status = reply.invStatus?.slice(0, 100) ?? "";
  const items = reply.details?.length ? "listed" : reply.details === undefined ? "withheld" : "empty";
  const answer = (says: Answer["says"], day?: string): Answer =>
    day ? { at, gov_status, says, day, items } : { at, gov_status, says, items };
  if (gov_status === NOT_ISSUED && (reply.invNum === number || reply.invNum === "")) return answer("not_issued");
  if (reply.invNum === "") return new Failure("unreadable_reply", "no invoice number");
  if (reply.invNum !== number) return answer("other_number");
  const digits = reply.invDate?.replace(/\D/g, "");
  const day = digits ? (readIsoDay(digits) ?? digits.slice(0, 20)) : undefined;
  if (isVoidStatus(gov_status)) return answer("voided", day ?? asked);
  if (gov_status !== CONFIRMED && gov_status !== "") return answer("other_status", day ?? asked);
  if (!day) return new Failure("unreadable_reply", "no invoice date");
  // Consumers have no tax id, or one of zeros. Of a business buyer's invoice, little but the number and date comes back.
  const isBusiness = gov_status === "" || String(reply.buyerType) === "1" || /[^0\s]/.test(reply.buyerBan ?? "");
  return answer(isBusiness ? "business_buyer" : "valid", day);
}

export function learnedFrom(question: Question, reply: InvoiceReply, answer: Answer): Facts {
  const [_id, { random }] = [invoiceKey(question), question];
  const answers = new Map<string, Answer>().set(nameOf(question), answer);
  if (!random || !answer.day || !reply.details?.length) return { _id, answers };
  return {
    _id,
    answers,
    worked: { random, at: answer.at, receipt: { invoice: _id, ...receiptOf(reply, reply.details) } },
  };
}

export function together(known: Facts | undefined, learned: Facts): Facts {
  return known ? { ...known, ...learned, answers: new Map([...known.answers, ...learned.answers]) } : learned;
}

/** The newest answer that is about the invoice itself. */
export function newestHeader(facts: Facts | undefined, after: number = 0): Answer | undefined {
  let newest: Answer | undefined;
  for (const answer of facts?.answers.values() ?? []) {
    if (answer.day && Number(answer.at) > after && answer.at >= (newest?.at ?? 0)) newest = answer;
  }
  return newest;
}

/** `first` are of invoices that had no facts when they were asked about. Inserting is several times cheaper. */
export async function saveFacts(store: Store, first: Facts[], further: Facts[]): Promise<void> {
  const additions = [...(await insertNew(factsIn(store), first)), ...further];
  if (additions.length === 0) return;
  const updates = additions.map(({ _id, answers, worked }) => {
    const $set: Document = worked ? { worked } : {};
    for (const [name, answer] of answers) $set[`answers.${name}`] = answer;
    return { updateOne: { filter: { _id }, update: { $set }, upsert: true } };
  });
  await factsIn(store).bulkWrite(updates, { ordered: false });
}

/** Forgets what was said of these invoices since a time, when the ministry could not be believed. */
export async function forgetAnswers(store: Store, keys: string[], since: Date): Promise<void> {
  if (keys.length === 0) return;
  const input = { $objectToArray: { $ifNull: ["$answers", {}] } };
  const answers = { $arrayToObject: { $filter: { input, cond: { $lt: ["$$this.v.at", since] } } } };
  const update = [{ $set: { answers, disbelieved: { from: since, to: store.now() } } }];
  await factsIn(store).bulkWrite(keys.map((_id) => ({ updateOne: { filter: { _id }, update, upsert: true } })));
}
