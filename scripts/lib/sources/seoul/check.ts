import * as z from "zod";
import { addDays, dayIn, startOfDay } from "../../platform/calendar.ts";
import { OutageError, SetupError } from "../../platform/errors.ts";
import { readInput } from "../../platform/input.ts";
import { counted } from "../../platform/report.ts";
import { type Circumstances, notYet } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";
import { fetchPage, QuotaError, REQUEST_SECONDS } from "./client.ts";
import { type Dataset, lackTheirDay, namesOf, otherDay, titleOf } from "./dataset.ts";
import { type SeoulAccount, seoulOpenData } from "./seoul_open_data.resource.ts";

/** As many as the key named sample may ask for. */
const FIRST_ROWS = { first: 1, last: 5 };
const SETUP_SECONDS = 10;

/** The Seoul check: ready once there are rows, and they are of the day asked for. */
export async function checkDataset(
  account: SeoulAccount,
  dataset: Dataset,
  { limit, now }: Circumstances,
): Promise<Poke> {
  const poke = await lookAt(account, dataset, Math.min(limit, REQUEST_SECONDS)).catch((error): Poke => {
    if (!(error instanceof QuotaError)) return notYet(error);
    const midnight = startOfDay("Seoul", addDays(dayIn("Seoul", now()), 1));
    return { ready: false, fault: true, saw: error.message, not_for: (Number(midnight) - now()) / 1000 };
  });
  return { ...poke, about: { service: dataset.service, date: dataset.date }, waits_for: namesOf(dataset) };
}

async function lookAt(account: SeoulAccount, dataset: Dataset, seconds: number): Promise<Poke> {
  const { rows, total } = await fetchPage(account, dataset, FIRST_ROWS, AbortSignal.timeout(Math.ceil(seconds * 1000)));
  const title = titleOf(dataset);
  if (rows.length === 0) return { ready: false, saw: `${title} has no rows yet` };
  const other = rows.map((row) => otherDay(row, dataset)).find(Boolean);
  if (other) return { ready: false, saw: `${title} answers with rows of ${other}` };
  if (lackTheirDay(rows, dataset)) return { ready: false, saw: `${title} answers with rows that have no day` };

  // A total that equals the rows asked for may be just the size of the page.
  const count = total === undefined || total === FIRST_ROWS.last ? null : total;
  return {
    ready: true,
    saw: `${title} has ${count ? counted(count, "row") : "rows"}`,
    value: { total: count, first_row: rows[0] },
  };
}

export async function checkSeoul(value: unknown): Promise<string> {
  const account = readInput(z.object({ seoul_open_data: seoulOpenData }), { seoul_open_data: value }).seoul_open_data;
  try {
    await fetchPage(
      account,
      { service: "bikeList", filters: [] },
      FIRST_ROWS,
      AbortSignal.timeout(SETUP_SECONDS * 1000),
    );
  } catch (error) {
    if (error instanceof QuotaError) return "Seoul's API accepts the key, but its quota for today is spent.";
    if (!(error instanceof OutageError)) throw error;
    throw new SetupError(`${error.message}. Check base_url and that workers may reach its port, or try again later`);
  }
  return "Seoul's API accepts the key.";
}
