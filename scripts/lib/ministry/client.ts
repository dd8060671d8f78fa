import { createHash, createHmac, randomInt } from "node:crypto";
import type * as z from "zod";
import { SetupError } from "../platform/errors.ts";
import { Failure, failureOfCode } from "./failures.ts";
import type { QrProof } from "./qr.ts";
import * as replies from "./replies.ts";
import { termOf } from "./term.ts";
import { postForm } from "./transport.ts";
import type { Account } from "./tw_einvoice.resource.ts";
import type { Invoice } from "./typed_invoice.ts";

const MOBILE_BARCODE = "3J0002";
const WORKED = 200;
/** No such barcode, and a wrong verification code. */
const CARRIER_REFUSED = [910, 919];
const BAD_PARAMETER = 903;
const UNKNOWN_QUERY = 904;
const MORE_PAGES = 996;
const TOO_FAST = 429;
/** The ministry takes stamps from 10 to 180 s ahead. The middle leaves most room for clocks that differ. */
const STAMP_AHEAD_S = 90;

export interface Carrier {
  barcode: string;
  code: string;
}

/** A call that got a 429. `sentAt` is on the clock of `performance.now`. */
export interface Throttled {
  tries: number;
  sentAt: number;
  retryAfterMs: number;
}

export interface CallOptions {
  uuid: string;
  timeoutSeconds: number;
  /** Resolves when the next call may be sent. */
  turn(): Promise<void>;
  now(): Date;
  /** Told of each reply that is no 429. */
  onAnswer?(): void;
  /** Resolves to true when a throttled call may be sent again, or to false to give up. */
  mayResend?(call: Throttled): Promise<boolean>;
}

type Params = Record<string, string>;

export function sign(params: Params, apiKey: string): string {
  const pairs = Object.keys(params)
    .sort()
    .map((name) => `${name}=${params[name]}`);
  return createHmac("sha256", apiKey).update(pairs.join("&")).digest("base64");
}

/** Names an account in MongoDB and towards the ministry without giving its app id away. */
export function accountTag(account: Account): string {
  return createHash("sha256").update(`fantail ${account.app_id}`).digest("hex").slice(0, 32);
}

/** The e-invoice API. A call gives its reply or a `Failure`, and throws only when the account is at fault. */
export class Ministry {
  constructor(
    private readonly account: Account,
    private readonly options: CallOptions,
  ) {}

  async invoiceDetail(invoice: Invoice, proof?: QrProof): Promise<replies.InvoiceReply | Failure> {
    const source: Params = proof
      ? { type: "QRCode", encrypt: proof.encrypt, sellerID: proof.seller_id }
      : { type: "Barcode", invTerm: termOf(invoice.day) };
    const params = { ...source, ...this.invoiceParams(invoice), randomNumber: invoice.random };
    return read(await this.call("/invapp/InvApp", "qryInvDetail", "0.6", () => params), replies.invoiceReply);
  }

  async invoiceHeader(invoice: Omit<Invoice, "random">): Promise<replies.InvoiceReply | Failure> {
    const params = { type: "Barcode", ...this.invoiceParams(invoice) };
    return read(await this.call("/invapp/InvApp", "qryInvHeader", "0.5", () => params), replies.invoiceReply);
  }

  async winningList(term: string): Promise<replies.WinningList | Failure> {
    const params = { invTerm: term, UUID: this.options.uuid };
    return read(await this.call("/invapp/InvApp", "QryWinningList", "0.2", () => params), replies.winningList);
  }

  async carrierAccepted(carrier: Carrier): Promise<boolean | Failure> {
    const apiKey = this.account.api_key;
    if (!apiKey) throw new SetupError("Carrier checks are signed: set api_key in the tw_einvoice resource.");
    const params = (): Params => ({ ...this.carrierParams(carrier), serial: String(randomInt(1e9, 1e10)) });
    const version = this.account.carrier_api_version;
    const answer = await this.call("/Carrier/Aggregate", "qryCarrierAgg", version, params, apiKey);
    if (CARRIER_REFUSED.includes(answer.code ?? 0)) return false;
    // What a retired version is answered with is not published.
    if (answer.code === BAD_PARAMETER || answer.code === UNKNOWN_QUERY) {
      const advice = `If the ministry has retired version ${version} of qryCarrierAgg, set carrier_api_version in the tw_einvoice resource.`;
      return new Failure("bad_parameter", `code ${answer.code}`, answer.code, advice);
    }
    const reply = read(answer, replies.carrierAggregate);
    if (reply instanceof Failure) return reply;
    const isOurs = reply.cardNo ? reply.cardNo === carrier.barcode : reply.carriers !== undefined;
    return isOurs || new Failure("unreadable_reply", "not about this carrier");
  }

  /** One page of a carrier's invoices between two days of one month. */
  async carrierInvoices(
    carrier: Carrier,
    days: { from: string; to: string; page: number },
  ): Promise<{ invoices: replies.CarrierHeader[]; more: boolean } | Failure> {
    const answer = await this.call("/invServ/InvServ", "carrierInvChk", "0.6", () => ({
      ...this.carrierInvoiceParams(carrier),
      startDate: slashed(days.from),
      endDate: slashed(days.to),
      onlyWinningInv: "N",
      page: String(days.page),
    }));
    const more = answer.code === MORE_PAGES;
    const reply = read(answer, replies.carrierList, more ? MORE_PAGES : WORKED);
    return reply instanceof Failure ? reply : { invoices: reply.details, more };
  }

  async carrierInvoiceItems(carrier: Carrier, invoice: Omit<Invoice, "random">): Promise<replies.Item[] | Failure> {
    const answer = await this.call("/invServ/InvServ", "carrierInvDetail", "0.5", () => ({
      ...this.carrierInvoiceParams(carrier),
      invNum: invoice.number,
      invDate: slashed(invoice.day),
    }));
    const reply = read(answer, replies.invoiceReply);
    if (reply instanceof Failure) return reply;
    return reply.invNum === invoice.number && reply.details ? reply.details : new Failure("not_found", "no items");
  }

  private invoiceParams(invoice: Omit<Invoice, "random">): Params {
    const { uuid: UUID } = this.options;
    return { invNum: invoice.number, generation: "V2", invDate: slashed(invoice.day), isBuyerType: "Y", UUID };
  }

  private carrierParams(carrier: Carrier): Params {
    const timeStamp = String(Math.floor(this.options.now().getTime() / 1000) + STAMP_AHEAD_S);
    return {
      cardType: MOBILE_BARCODE,
      cardNo: carrier.barcode,
      cardEncrypt: carrier.code,
      timeStamp,
      uuid: this.options.uuid,
    };
  }

  private carrierInvoiceParams(carrier: Carrier): Params {
    const params = this.carrierParams(carrier);
    return { ...params, expTimeStamp: String(Number(params.timeStamp) + 600), isBuyerType: "Y" };
  }

  /** `params` is called each time that it is this call's turn, so that its time stamp is fresh. */
  private async call(
    path: string,
    action: string,
    version: string,
    params: () => Params,
    signingKey?: string,
  ): Promise<Answer> {
    await this.options.turn();
    for (let tries = 1; ; tries++) {
      const form: Params = { version, action, appID: this.account.app_id, ...params() };
      if (signingKey) form.signature = sign(form, signingKey);
      const sentAt = performance.now();
      const { body, retryAfterMs } = await postForm(
        this.account.base_url + path,
        form,
        this.options.timeoutSeconds * 1000,
      );
      const code = body instanceof Failure ? body.code : codeOf(body);
      if (code !== TOO_FAST) this.options.onAnswer?.();
      else if (await this.options.mayResend?.({ tries, sentAt, retryAfterMs })) continue;
      return { body, code };
    }
  }
}

interface Answer {
  body: unknown;
  code: number | undefined;
}

export function isWrongCode(failure: Failure): boolean {
  return CARRIER_REFUSED.includes(failure.code ?? 0);
}

/** It comes as a number or as text. */
function codeOf(body: unknown): number | undefined {
  const code = (body as { code?: unknown } | null)?.code;
  return Number.isSafeInteger(code) || (typeof code === "string" && /^\d{1,6}$/.test(code)) ? Number(code) : undefined;
}

function read<Reply>({ body, code }: Answer, schema: z.ZodType<Reply>, expected: number = WORKED): Reply | Failure {
  if (body instanceof Failure) return body;
  if (code === undefined) return new Failure("unreadable_reply", "no code");
  if (code !== expected) return failureOfCode(code);
  return schema.safeParse(body).data ?? new Failure("unreadable_reply", "unexpected fields");
}

function slashed(day: string): string {
  return day.replaceAll("-", "/");
}
