// One call to Seoul's API. The key is in the URL and can be in the reply, so neither is ever shown as it came.

import ky from "ky";
import { OutageError, SetupError } from "../../platform/errors.ts";
import { errorCode } from "../../platform/paths.ts";
import { textWithin } from "../../platform/response_text.ts";
import { mask } from "../../platform/secrets.ts";
import type { Dataset } from "./dataset.ts";
import { type Row, readReply } from "./reply.ts";
import type { SeoulAccount } from "./seoul_open_data.resource.ts";

export interface Page {
  rows: Row[];
  /** `list_total_count`: the size of the data set for most services, and of the page for some. */
  total: number | undefined;
}

export interface Range {
  first: number;
  last: number;
}

/** There is no use in asking again before midnight in Seoul. */
export class QuotaError extends Error {
  override name = "QuotaError";
}

export const PAGE_ROWS = 1000;
export const REQUEST_SECONDS = 30;
const LARGEST_REPLY_BYTES = 32 * 2 ** 20;
const LONGEST_MESSAGE = 200;
const ADVICE: Record<string, string> = {
  "INFO-100": "Check api_key in the seoul_open_data resource",
  "ERROR-310": "Check the service's name",
  "ERROR-335": "The key named sample serves five rows only; get a key of your own",
};

export async function fetchPage(
  account: SeoulAccount,
  { service, filters }: Pick<Dataset, "service" | "filters">,
  { first, last }: Range,
  signal: AbortSignal,
): Promise<Page> {
  const parts = [account.api_key, "json", service, `${first}`, `${last}`, ...filters];
  const url = `${account.base_url}/${parts.map((part) => encodeURIComponent(part.toWellFormed())).join("/")}/`;
  const { status, body } = await get(url, signal);
  const reply = readReply(body);
  if (reply.kind === "rows") return reply;

  if (reply.code === undefined) {
    const what = `HTTP ${status} and a body that is not the API's`;
    if ([301, 308, 401, 403].includes(status)) throw new SetupError(`Seoul's API refused with ${what}. Check base_url`);
    throw new OutageError(`Seoul's API answered with ${what}`);
  }
  const words = mask(reply.message).replace(/\s+/g, " ").slice(0, LONGEST_MESSAGE);
  const said = `Seoul's API answered ${mask(reply.code).slice(0, 20)} for ${service} (${words})`;
  if (reply.kind === "quota") throw new QuotaError(`${said}: today's quota is spent`);
  if (reply.kind === "fault") throw new OutageError(said);
  throw new SetupError(`${said}. ${ADVICE[reply.code] ?? "Check the service's name and filters"}`);
}

async function get(url: string, signal: AbortSignal): Promise<{ status: number; body: string }> {
  try {
    // ky's own timeout does not cover the body. A redirect could take the key to another host.
    const response = await ky(url, { signal, timeout: false, retry: 0, throwHttpErrors: false, redirect: "manual" });
    const body = await textWithin(response, LARGEST_REPLY_BYTES);
    if (body === undefined) throw new OutageError("Seoul's API sent a reply of more than 32 MB");
    return { status: response.status, body };
  } catch (error) {
    if (error instanceof OutageError) throw error;
    if (signal.aborted) throw new OutageError("Seoul's API did not answer in time, and the call was cut off");
    throw new OutageError(`Seoul's API could not be reached (${errorCode(error) ?? "the connection failed"})`);
  }
}
