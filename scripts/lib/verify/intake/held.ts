// A request that could not be stored waits in Windmill's queue, encrypted, and holds no worker meanwhile.

import type { Account } from "../../ministry/tw_einvoice.resource.ts";
import { InputError, SetupError } from "../../platform/errors.ts";
import { api } from "../../platform/windmill.ts";
import { NoSuchCampaign } from "../../records/store.ts";
import type { Fields } from "./fields.ts";
import { seal, unseal } from "./sealing.ts";

const STORER = "f/fantail/webhooks/store_held_request";
const FIRST_WAIT_S = 10;
const LONGEST_WAIT_S = 6 * 3600;
const GIVE_UP_AFTER_S = 7 * 86_400;

interface Held {
  fields: Fields;
  receivedAt?: Date;
  isAcknowledged: boolean;
}

/** Some of a list's submissions name a campaign that is not saved yet. The others are stored. */
export class PartlyStored extends InputError {
  constructor(
    cause: NoSuchCampaign,
    readonly unstored: Fields,
  ) {
    super(cause.field, "");
    this.message = cause.message;
  }
}

/** What is to be tried again after this error: never what is stored, which its person may have erased by then. */
export function leftToStore(request: Held, error: unknown): Held | undefined {
  if (error instanceof PartlyStored) return { ...request, fields: error.unstored };
  // A sender who was not acknowledged hears the refusal.
  const mayPass = !(error instanceof InputError) || (request.isAcknowledged && error instanceof NoSuchCampaign);
  return mayPass ? request : undefined;
}

export async function hold(flow: string, request: Held, account: Account): Promise<void> {
  await tryLater(flow, await sealHeld(request, account), Date.now());
}

/** The key is the ministry's account, which stays the same while `invoice_store` is being fixed. */
export function sealHeld(request: Held, account: Account): Promise<string> {
  return seal(request, account);
}

/** Waits half as long as the request has been held: a short outage delays it little, and a long one costs few jobs. */
export async function tryLater(flow: string, sealed: string, since: number): Promise<void> {
  const heldFor = (Date.now() - since) / 1000;
  if (heldFor > GIVE_UP_AFTER_S) return;
  const wait = Math.round(Math.min(Math.max(heldFor / 2, FIRST_WAIT_S), LONGEST_WAIT_S));
  await api(`jobs/run/p/${STORER}`, {
    method: "post",
    json: { flow, sealed, since },
    searchParams: { scheduled_in_secs: wait },
    retry: { methods: ["post"] },
  });
}

export async function openHeld(sealed: string, account: Account): Promise<Required<Held>> {
  const json = await unseal(sealed, account);
  if (!json) throw new SetupError("The request was encrypted with another app_id or api_key than tw_einvoice has now.");
  const held = JSON.parse(json);
  return { ...held, receivedAt: new Date(held.receivedAt) };
}
