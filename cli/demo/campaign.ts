// Made-up records of every kind, as an intake form would have stored them, each with the verdict that it should get.
import { createCipheriv, createHash, pbkdf2Sync, randomBytes } from "node:crypto";
import { ObjectId } from "mongodb";
import { addDays, compactDay, dayIn } from "../../scripts/lib/platform/calendar.ts";
import type { Form, KnownInvoice } from "../stand-ins/ministry/api.ts";
import type { Mischief, StandInMinistry } from "../stand-ins/ministry/server.ts";

export interface MadeUp {
  _id: ObjectId;
  tag: string;
  created_timestamp: unknown;
  updated_timestamp: Date;
  data: Record<string, unknown>;
}

export const SECRET_KEY = "a made-up secret for the stand-in";

export function daysAgo(days: number): string {
  return addDays(dayIn("Taipei", Date.now()), -days);
}

/** Makes records, and tells the stand-in ministry about those that are real. */
export class Campaign {
  readonly records: MadeUp[] = [];
  /** By id: the status, then the reason if there is one. */
  readonly expected = new Map<string, string>();
  private readonly mischief = new Map<string, Mischief>();
  private readonly oldSalt = createHash("sha256").update(SECRET_KEY).digest();
  private readonly oldKey = pbkdf2Sync(SECRET_KEY, this.oldSalt, 100_000, 32, "sha256");
  private serial = 0;

  constructor(private readonly ministry: Pick<StandInMinistry, "api" | "misbehave">) {
    ministry.misbehave = (form) => this.mischiefFor(form);
  }

  mischiefFor(form: Form): Mischief | undefined {
    return this.mischief.get(form.invNum ?? form.cardNo ?? "");
  }

  /** An invoice that the ministry does not have. */
  unissued(more: Partial<KnownInvoice> = {}): KnownInvoice {
    const serial = ++this.serial;
    const random = String((serial * 37) % 10_000).padStart(4, "0");
    return { number: `AB${10_000_000 + serial}`, day: daysAgo(10 + (serial % 20)), random, ...more };
  }

  issued(more: Partial<KnownInvoice> = {}): KnownInvoice {
    return this.ministry.api.addInvoice(this.unissued(more));
  }

  /** A shopper's record of an invoice. `typed` replaces what a careful shopper would have typed. */
  submit(expected: string, invoice: KnownInvoice, typed: Record<string, unknown> = {}): MadeUp {
    const values = { invNum: invoice.number, invDate: compactDay(invoice.day), random_number: invoice.random };
    return this.add("invoice_paper", expected, { phone: "0900000000", ...values, ...typed });
  }

  carrier(expected: string, typed: Record<string, unknown> = {}, invoices: KnownInvoice[] = []): MadeUp {
    const serial = ++this.serial;
    const [barcode, code] = [`/A+${serial.toString(36).toUpperCase().padStart(5, ".")}`, `Code&${serial}+x`];
    this.ministry.api.addCarrier({ barcode, code, invoices });
    return this.add("carrier", expected, {
      userId: `user-${serial}`,
      card_no: barcode,
      card_encrypt: this.seal(code),
      ...typed,
    });
  }

  /** Encrypts as existing intake forms do: every code with the same salt. */
  seal(code: string, key: Buffer = this.oldKey): string {
    const nonce = randomBytes(16);
    const cipher = createCipheriv("aes-256-gcm", key, nonce);
    const text = Buffer.concat([cipher.update(code), cipher.final()]);
    return Buffer.concat([this.oldSalt, nonce, cipher.getAuthTag(), text]).toString("base64");
  }

  /** The ministry misbehaves whenever it is asked about this record. */
  trouble(record: MadeUp, mischief: Mischief): MadeUp {
    this.mischief.set(String(record.data.invNum ?? record.data.card_no), mischief);
    return record;
  }

  private add(tag: string, expected: string, data: Record<string, unknown>): MadeUp {
    const created = new Date(Date.now() - 86_400_000 + this.records.length * 10);
    const record = {
      _id: new ObjectId(),
      tag,
      created_timestamp: created,
      updated_timestamp: created,
      data: {
        name: `Shopper ${this.records.length}`,
        email: `shopper${this.records.length}@example.com`,
        gov: { status: "審查中", gov_status: "等待查詢中", error_msg: "" },
        ...data,
      },
    };
    this.records.push(record);
    this.expected.set(String(record._id), expected);
    return record;
  }
}

/** Adds 50 records whose verdicts do not depend on the ministry's mood. */
export function addEveryKind(campaign: Campaign): void {
  const times = (count: number, add: () => unknown): unknown[] => Array.from({ length: count }, add);
  times(16, () => campaign.submit("approved", campaign.issued()));
  const sloppy = campaign.issued();
  const [year, month, date] = sloppy.day.split("-").map(Number) as [number, number, number];
  campaign.submit("approved", sloppy, {
    invNum: ` ａｂ-${sloppy.number.slice(2)} `,
    invDate: `民國${year - 1911}年${month}月${date}日`,
    random_number: Number(sloppy.random),
  });
  times(2, () => campaign.submit("rejected duplicate", sloppy));
  const guessed = campaign.issued({ random: "4821" });
  times(2, () => campaign.submit("rejected wrong_random_number", guessed, { random_number: "0000" }));
  campaign.submit("approved", guessed);
  times(2, () => campaign.submit("pending too_young", campaign.issued({ day: daysAgo(1) })));
  campaign.submit("pending not_issued", campaign.unissued({ day: daysAgo(4) }));
  times(2, () => campaign.submit("rejected not_issued", campaign.unissued()));
  campaign.submit("rejected voided", campaign.issued({ status: "作廢已確認" }));
  campaign.submit("rejected out_of_period", campaign.issued({ day: daysAgo(400) }));
  campaign.submit("rejected malformed", campaign.unissued(), { invNum: "12345" });
  campaign.submit("needs_review ambiguous", campaign.issued(), { invDate: `03/04/${year}` });
  campaign.submit("needs_review future_date", campaign.unissued({ day: daysAgo(-30) }));
  campaign.submit("needs_review other_status", campaign.issued({ status: "退回已確認" }));
  campaign.submit("needs_review empty_details", campaign.issued({ items: [] }));
  campaign.submit("needs_review business_buyer", campaign.issued({ businessBuyer: true }));
  const misdated = campaign.issued({ day: `${daysAgo(60).slice(0, 8)}10` });
  campaign.submit("needs_review other_date", misdated, { invDate: `${misdated.day.slice(0, 8)}11` });

  times(10, () => campaign.carrier("bound", {}, [campaign.unissued(), campaign.unissued({ donated: true })]));
  times(2, () => campaign.carrier("failed wrong_verification_code", { card_encrypt: campaign.seal("a guess") }));
  campaign.carrier("failed malformed", { card_no: "0912345678" });
  campaign.carrier("needs_review undecryptable", { card_encrypt: campaign.seal("1234", randomBytes(32)) });
}

/** The records that `npm start` stores. */
export function demoCampaign(ministry: StandInMinistry): Campaign {
  const campaign = new Campaign(ministry);
  for (let round = 0; round < 6; round++) addEveryKind(campaign);
  campaign.trouble(campaign.submit("pending http_error", campaign.issued()), "gateway");
  campaign.trouble(campaign.submit("pending timeout", campaign.issued()), "hang");
  campaign.trouble(campaign.submit("pending too_many_queries", campaign.issued()), { code: 950 });
  campaign.trouble(campaign.carrier("pending ministry_fault"), { code: 999 });
  return campaign;
}

export function storeResource(uri: string, database: string): Record<string, string> {
  return { uri, database, secret_key: SECRET_KEY, invoice_date_from: daysAgo(365) };
}
