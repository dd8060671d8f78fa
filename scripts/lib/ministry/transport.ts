import { memoize } from "../platform/memoize.ts";
import { textWithin } from "../platform/response_text.ts";
import { Failure } from "./failures.ts";

/** An invoice of 9,999 lines, the most that one can hold, is under 3 MB. */
const LONGEST_REPLY_BYTES = 5_000_000;

const FORM = { "content-type": "application/x-www-form-urlencoded" };

/** Calls that start together share a deadline: on Bun, a signal and a timer for each add a quarter to its cost. */
const DEADLINE_STEP_MS = 50;
const abortedAt = memoize((time: number): AbortSignal => {
  const stopper = new AbortController();
  setTimeout(() => stopper.abort(), time - performance.now()).unref();
  return stopper.signal;
});

/**
 * Posts a form once and gives the JSON that came back. The time limit covers the whole body. This is the one request
 * not made with ky: a retry must wait its turn, ky's timeout ends at the headers, and on Bun ky doubles its cost.
 */
export async function postForm(
  url: string,
  form: Record<string, string>,
  timeoutMs: number,
): Promise<{ body: unknown; retryAfterMs: number }> {
  const signal = abortedAt(Math.ceil((performance.now() + timeoutMs) / DEADLINE_STEP_MS) * DEADLINE_STEP_MS);
  try {
    const response = await fetch(url, {
      method: "POST",
      body: new URLSearchParams(form).toString(),
      headers: FORM,
      signal,
      // Following one would hand the form's secrets to another host.
      redirect: "manual",
    });
    const body = response.ok ? readJson(await readBody(response)) : await refusal(response);
    return { body, retryAfterMs: retryAfter(response.headers) };
  } catch (error) {
    const body = signal.aborted
      ? new Failure("timeout", `${timeoutMs / 1000} s`)
      : new Failure("connection_failed", networkCode(error));
    return { body, retryAfterMs: 0 };
  }
}

/** The header holds seconds, or a time by the server's clock. */
function retryAfter(headers: Headers): number {
  const header = headers.get("retry-after");
  if (!header) return 0;
  const serverTime = Date.parse(headers.get("date") ?? "") || Date.now();
  return Math.max(0, /^[\d.]+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - serverTime) || 0;
}

async function refusal({ body, status }: Response): Promise<Failure> {
  await body?.cancel();
  return status === 429 ? new Failure("rate_limited", "HTTP 429", status) : new Failure("http_error", `HTTP ${status}`);
}

function readBody(response: Response): Promise<string | undefined> {
  // Twice as fast as the stream on Bun, and safe when the reply states its true size.
  const { headers } = response;
  const stated = headers.has("content-encoding") ? Number.NaN : Number(headers.get("content-length") ?? Number.NaN);
  return stated <= LONGEST_REPLY_BYTES ? response.text() : textWithin(response, LONGEST_REPLY_BYTES);
}

function readJson(body: string | undefined): unknown {
  if (body === undefined) return new Failure("unreadable_reply", "over 5 MB");
  try {
    return JSON.parse(body);
  } catch {
    return new Failure("unreadable_reply", "not JSON");
  }
}

function networkCode(error: unknown): string {
  const { code, cause } = error as { code?: unknown; cause?: { code?: unknown } };
  return String(code ?? cause?.code ?? "no connection");
}
