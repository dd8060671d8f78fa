// Tries the two resources of the invoice half. Each check says what it found, or throws what is wrong and how to mend it.

import { randomUUID } from "node:crypto";
import { MongoServerSelectionError } from "mongodb";
import type { Carrier } from "../ministry/client.ts";
import { ministryClients } from "../ministry/clients.ts";
import { Failure } from "../ministry/failures.ts";
import { termBefore } from "../ministry/term.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { addDays, dayIn } from "../platform/calendar.ts";
import { SetupError } from "../platform/errors.ts";
import { counted } from "../platform/report.ts";
import { ensureIndexes } from "../records/indexes.ts";
import type { StoreSettings } from "../records/invoice_store.resource.ts";
import { KIND_NAMES } from "../records/record.ts";
import { refuseMissingCollection } from "../records/shape.ts";
import { StatusWords } from "../records/statuses.ts";
import { type Store, withStore } from "../records/store.ts";
import { CarrierReader, sampleCarriers, WRONG_SECRET } from "../verify/carriers/codes.ts";

const PATIENCE = { request_timeout: 15 };

export interface StoredWord {
  kind: string;
  word: string;
  means: string;
  count: number;
}

export function withReachableStore<Result>(
  settings: StoreSettings,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  return withStore(settings, work).catch((error) => {
    if (!(error instanceof MongoServerSelectionError)) throw error;
    throw new SetupError(
      `MongoDB cannot be reached (${error.message}). Check the host in uri, and that workers may connect to it.`,
    );
  });
}

export async function checkCollection(store: Store): Promise<string> {
  await store.own<{ _id: string }>("health").deleteOne({ _id: "a trial write" });
  await refuseMissingCollection(store);
  const { database, collection } = store.settings;
  const indexes = (await ensureIndexes(store))
    ? "fantail's indexes are there"
    : "this user may not create fantail's indexes, so runs are slower until someone does (docs/performance.md)";
  return `Connected to ${database}.${collection}; ${indexes}.`;
}

/** Adds the stored words to `listed` before it judges them, since they are most wanted when one is unknown. */
export async function checkStatusWords(store: Store, listed: StoredWord[]): Promise<string> {
  const judgements = [];
  for (const kind of KIND_NAMES) {
    const words = new StatusWords(store.settings, kind);
    const groups = await store.records
      .aggregate<{ _id: unknown; count: number }>([
        { $match: store.ofKind(kind) },
        { $sortByCount: `$${store.path.status}` },
        { $limit: 50 },
      ])
      .toArray();
    for (const { _id, count } of groups) {
      const word = String(_id ?? "").slice(0, 40);
      listed.push({
        kind,
        word,
        means: words.meaningOf(_id) ?? (word.trim() ? "unknown" : "no status: left alone"),
        count,
      });
    }
    judgements.push(() => words.meet(groups.map(({ _id }) => _id)));
  }
  for (const judge of judgements) judge();
  return "Every stored status word is known.";
}

export async function checkSecretKey(store: Store): Promise<string> {
  const foreign = await sampleCarriers(store, false);
  const carriers = foreign.length > 0 ? foreign : await sampleCarriers(store, true);
  if (carriers.length === 0)
    return `No carrier is stored, so secret_key is ${store.settings.secret_key ? "not proven" : "not needed"} yet.`;
  const reader = new CarrierReader(store);
  const opened = (await Promise.all(carriers.map((record) => reader.open(record)))).filter(
    (code) => code !== undefined,
  );
  if (opened.length === 0) throw new SetupError(WRONG_SECRET);
  return `secret_key opens ${opened.length} of the ${counted(carriers.length, "stored code")} that were tried.`;
}

/** Asks for an old term's winning numbers, which spends no invoice's queries. */
export async function checkAppId(store: Store, account: Account): Promise<string> {
  const term = termBefore(addDays(dayIn("Taipei", store.now()), -31));
  const list = await ministryClients(store, account, PATIENCE)().winningList(term);
  if (list instanceof Failure && list.reason !== "not_found") {
    throw new SetupError(
      `${list.cause}. Check base_url and that workers may reach it; if both are right, the service is down.`,
    );
  }
  return `The ministry accepts app_id. Calls are limited to ${account.requests_per_second} a second.`;
}

/** The one signed call is about a carrier: a stored one if there is any, or else a barcode of dashes. */
export async function checkApiKey(store: Store, account: Account): Promise<string> {
  const stored = await storedCarrier(store);
  if (!account.api_key && !stored) return "api_key is not set. Only carriers need it.";
  const carrier = stored ?? { barcode: "/-------", code: randomUUID().slice(0, 8) };
  const accepted = await ministryClients(store, account, PATIENCE)().carrierAccepted(carrier);
  if (!(accepted instanceof Failure)) return "The ministry accepts signatures made with api_key.";
  if (accepted.reason === "bad_parameter" && !stored)
    return "api_key was not refused; only a stored carrier can prove it.";
  throw accepted.asError();
}

async function storedCarrier(store: Store): Promise<Carrier | undefined> {
  if (!store.settings.secret_key) return undefined;
  const reader = new CarrierReader(store);
  for (const record of await sampleCarriers(store, true)) {
    const carrier = await reader.read(record).catch(() => undefined);
    if (typeof carrier === "object") return carrier;
  }
  return undefined;
}
