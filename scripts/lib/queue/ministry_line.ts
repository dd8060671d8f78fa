import { accountTag, type Line, Ministry } from "../ministry/client.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { RateLimit } from "../mongo/rate_limit.ts";
import type { Store } from "../records/store.ts";

export interface Patience {
  /** Seconds to wait for a reply. */
  request_timeout: number;
  /** The longest wait for a turn in the shared rate. By default there is no limit. */
  patienceMs?: number;
}

/** Returns a maker of clients that share the account's rate and MongoDB's clock. Each tells when it sends a call. */
export function ministryLine(
  store: Store,
  account: Account,
  { request_timeout: timeoutSeconds, patienceMs }: Patience,
  stop: AbortSignal = new AbortController().signal,
): (onSend?: () => void) => Ministry {
  const uuid = accountTag(account);
  const rate = new RateLimit(store, uuid, account.requests_per_second, patienceMs);
  return (onSend) => {
    const line: Line = { uuid, timeoutSeconds, now: store.now, turn: () => rate.turn(stop).then(onSend) };
    return new Ministry(account, line);
  };
}
