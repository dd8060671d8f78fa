import { MongoError } from "mongodb";
import { ministryClients } from "../ministry/clients.ts";
import { Failure } from "../ministry/failures.ts";
import { drawDay } from "../ministry/term.ts";
import type { Account } from "../ministry/tw_einvoice.resource.ts";
import { OutageError, SetupError } from "../platform/errors.ts";
import type { StoreSettings } from "../records/invoice_store.resource.ts";
import { withStore } from "../records/store.ts";
import type { Poke } from "../sensor/rules.ts";
import { drawOf } from "./prizes.ts";

/** One call. MongoDB is needed only for the rate that every job of the account shares. */
export async function pokeWinningNumbers(
  settings: StoreSettings,
  account: Account,
  term: string,
  seconds: number,
): Promise<Poke> {
  const list = await withStore(settings, (store) =>
    ministryClients(store, account, { request_timeout: seconds })().winningList(term),
  ).catch((error) => {
    throw error instanceof MongoError ? new OutageError(`MongoDB: ${error.message}`) : error;
  });
  const about = { term };
  if (list instanceof Failure) {
    if (list.reason === "bad_parameter") throw new SetupError(`${list.cause}. Is ${term} a term that it has?`);
    if (list.reason !== "not_found") throw new OutageError(list.cause);
    return { ready: false, saw: `term ${term} is not drawn yet; its day is ${drawDay(term)}`, about };
  }
  const draw = drawOf(list);
  if (draw?.term !== term) throw new OutageError(`The ministry's list is not a whole one of term ${term}`);
  return { ready: true, saw: `the winning numbers of term ${term}`, value: draw, about };
}
