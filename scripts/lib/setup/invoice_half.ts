// Tries the two resources of the invoice half. Each check says what it found, or throws what is wrong and how to fix it.

import { randomUUID } from "node:crypto";
import { MongoServerSelectionError } from "mongodb";
import { accountTag, type Carrier, Ministry } from "../ministry/client.ts";
import { ministryClients } from "../ministry/clients.ts";
import { Failure } from "../ministry/failures.ts";
import { termBefore } from "../ministry/term.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { addDays, dayIn } from "../platform/calendar.ts";
import { SetupError } from "../platform/errors.ts";
import { counted } from "../platform/report.ts";
import { ensureIndexes } from "../records/indexes.ts";
import { KIND_NAMES } from "../records/record.ts";
import { refuseOtherShape } from "../records/shape.ts";
import { StatusWords } from "../records/statuses.ts";
import { type Store, withStore } from "../records/store.ts";
import { CarrierReader, sampleCarriers, WRONG_SECRET } from "../verify/carriers/codes.ts";
import { checkWipe } from "../verify/people/run_history.ts";
import type { Findings } from "./findings.ts";

const PATIENCE = { request_timeout: 15 };

export interface StoredWord {
  kind: string;
  word: string;
  means: string;
  count: number;
}

/** Gives the stored status words. */
export async function checkInvoiceHalf(findings: Findings): Promise<StoredWord[]> {
  const settings = await findings.read("invoice_store");
  const account = await findings.read("tw_einvoice");
  if (settings && findings.isMissing("tw_einvoice"))
    findings.note("tw_einvoice", "wrong", "Create f/fantail/tw_einvoice: invoice_store is of no use without it.");
  if (account && findings.isMissing("invoice_store"))
    findings.note("invoice_store", "wrong", "Create f/fantail/invoice_store: tw_einvoice is of no use without it.");
  const words: StoredWord[] = [];
  const isAsked = await findings.attempt(
    "invoice_store",
    async () =>
      settings &&
      withStore(settings, async (store) => {
        await checkStore(findings, store, words);
        if (account)
          await checkAccount(
            findings,
            account,
            ministryClients(store, account, PATIENCE)(),
            store.now(),
            await storedCarrier(store),
          );
        return true;
      }).catch(sayUnreachable),
  );
  if (account && !isAsked) {
    // Without MongoDB there is no shared rate, which two calls can do without.
    const options = {
      uuid: accountTag(account),
      timeoutSeconds: PATIENCE.request_timeout,
      turn: async () => {},
      now: () => new Date(),
    };
    await checkAccount(findings, account, new Ministry(account, options), new Date());
  }
  if (settings) await findings.check("run history", checkWipe);
  return words;
}

function sayUnreachable(error: unknown): never {
  if (!(error instanceof MongoServerSelectionError)) throw error;
  throw new SetupError(
    `MongoDB cannot be reached (${error.message}). Check the host in uri, and that workers may connect to it.`,
  );
}

async function checkStore(findings: Findings, store: Store, words: StoredWord[]): Promise<void> {
  await store.own<{ _id: string }>("health").deleteOne({ _id: "a trial write" });
  await findings.check("invoice_store", () => checkCollection(store));
  if (!(await store.exists())) return;
  await findings.check("invoice_store", () => checkShape(store));
  await findings.check("invoice_store", () => checkStatusWords(store, words));
  await findings.check("invoice_store", () => checkSecretKey(store));
}

async function checkAccount(
  findings: Findings,
  account: Account,
  ministry: Ministry,
  now: Date,
  stored?: Carrier,
): Promise<void> {
  if (await findings.check("tw_einvoice", () => checkAppId(ministry, account, now))) {
    await findings.check("tw_einvoice", () => checkApiKey(ministry, account, stored));
  }
}

async function checkCollection(store: Store): Promise<string> {
  const { database, collection } = store.settings;
  if (await store.exists()) {
    const indexes = (await ensureIndexes(store))
      ? "fantail's indexes are there"
      : "fantail's indexes are not, since they are being built or this user may not create them, so runs are slower";
    return `Connected to ${database}.${collection}; ${indexes}.`;
  }
  const listed = await store.records.db.listCollections({}, { nameOnly: true, authorizedCollections: true }).toArray();
  const others = listed.map(({ name }) => name).filter((name) => !/^(fantail_|system\.)/.test(name));
  if (others.length === 0) {
    return `Connected. The database "${database}" is empty: if that is its right name, the first stored record creates "${collection}".`;
  }
  throw new SetupError(
    `The database "${database}" has no collection "${collection}", only ${others.slice(0, 10).join(", ")}. ` +
      "Set collection to the right name, or create it if it is new.",
  );
}

async function checkShape(store: Store): Promise<string> {
  for (const kind of KIND_NAMES) await refuseOtherShape(store, kind);
  return "Nothing in the stored records speaks against the tags and fields that are set.";
}

/** Adds the stored words to `listed` before it judges them, since they are most wanted when one is unknown. */
async function checkStatusWords(store: Store, listed: StoredWord[]): Promise<string> {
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

async function checkSecretKey(store: Store): Promise<string> {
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
async function checkAppId(ministry: Ministry, account: Account, now: Date): Promise<string> {
  const list = await ministry.winningList(termBefore(addDays(dayIn("Taipei", now), -31)));
  if (list instanceof Failure && list.reason === "rate_limited") throw list.asError();
  if (list instanceof Failure && list.reason !== "not_found") {
    throw new SetupError(
      `${list.cause}. Check base_url and that workers may reach it; if both are right, the service is down.`,
    );
  }
  const host = account.base_url.includes("//wwwtest-") ? "The ministry's test host, not the real one," : "The ministry";
  return `${host} accepts app_id. Calls are limited to ${account.requests_per_second} a second.`;
}

/** The one signed call is about a carrier: a stored one if there is any, or else a barcode of dashes. */
async function checkApiKey(ministry: Ministry, account: Account, stored?: Carrier): Promise<string> {
  if (!account.api_key && !stored) return "api_key is not set. Only carriers need it.";
  const accepted = await ministry.carrierAccepted(stored ?? { barcode: "/-------", code: randomUUID().slice(0, 8) });
  if (accepted instanceof Failure) throw accepted.asError();
  return `The ministry accepts signatures made with api_key, in version ${account.carrier_api_version} of the carrier check.`;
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
