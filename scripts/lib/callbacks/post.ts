// One attempt to post one event.
import ky, { TimeoutError } from "ky";
import { DAY_MS } from "../platform/calendar.ts";
import { OutageError } from "../platform/errors.ts";
import type { CallFailure } from "../queue/worker.ts";
import type { Callback } from "./callback.resource.ts";
import type { CallbackEvent } from "./events.ts";
import { signedHeaders } from "./signature.ts";

export const FAILURES: Record<string, string> = {
  timeout: "Your server did not answer in time",
  connection_failed: "The connection to your server failed",
  http_error: "Your server answered with a status other than 2xx",
};

const HINTS: Record<number, string> = {
  3: " Redirects are not followed: give the final address as url in the callback resource.",
  4: " Check url and secret in the callback resource.",
};

/** Gives nothing if the server took it. No failure names the address, which may hold a token. */
export async function post(
  { url, secret }: Callback,
  { id, body }: CallbackEvent,
  now: Date,
  timeoutSeconds: number,
): Promise<CallFailure | undefined> {
  const headers = { "content-type": "application/json", ...signedHeaders(secret, id, body, now) };
  const options = { body, headers, timeout: timeoutSeconds * 1000, retry: 0, throwHttpErrors: false };
  let response: Response;
  try {
    response = await ky.post(url, { ...options, redirect: "manual" });
  } catch (error) {
    return failure(error instanceof TimeoutError ? "timeout" : "connection_failed");
  }
  // The status is the whole answer, and a body may never end.
  response.body?.cancel().catch(() => {});
  if (response.ok) return undefined;
  const kind = Math.floor(response.status / 100);
  const retryAfter = response.headers.get("retry-after") ?? "";
  const waitMs = /^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - now.getTime();
  return {
    ...failure("http_error", ` (HTTP ${response.status}).${HINTS[kind] ?? ""}`),
    isRefusal: kind === 4 && response.status !== 429,
    ...(waitMs > 0 && { waitMs: Math.min(waitMs, DAY_MS) }),
  };
}

function failure(reason: string, detail: string = "."): CallFailure {
  return {
    reason,
    asError: () => new OutageError(`${FAILURES[reason]}${detail} The events are kept, and posted later.`),
  };
}
