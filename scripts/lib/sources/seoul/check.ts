import * as z from "zod";
import { addDays, dayIn, startOfDay } from "../../platform/calendar.ts";
import { OutageError, SetupError } from "../../platform/errors.ts";
import { readInput } from "../../platform/input.ts";
import { counted } from "../../platform/report.ts";
import { notYet, type Source } from "../../sensor/check.ts";
import type { Poke } from "../../sensor/rules.ts";
import { fetchPage, PAGE_ROWS, QuotaError, REQUEST_SECONDS } from "./client.ts";
import { type Asked, type Dataset, datasetOf, namesOf, seoulTime, serviceOf, titleOf } from "./dataset.ts";
import { lackTheirDay, otherTime, withinDay } from "./row_time.ts";
import { type SeoulAccount, seoulOpenData } from "./seoul_open_data.resource.ts";

/** As many as the key named sample may ask for. */
const FIRST_ROWS = { first: 1, last: 5 };
/** Of a service that sends later days too. A month of bike failures is about 15 pages. */
const MOST_ROWS_SEARCHED = 30_000;
const SETUP_SECONDS = 10;

/** Ready once there are rows, and they are of the time asked for. */
export const seoulSource: Source<Asked & { seoul_open_data: SeoulAccount }> = {
  time: seoulTime,
  async check(input, { time, limit, now }) {
    const dataset = datasetOf(input, time);
    const signal = AbortSignal.timeout(Math.ceil(Math.min(limit, REQUEST_SECONDS) * 1000));
    const poke = await lookAt(input.seoul_open_data, dataset, signal).catch((error): Poke => {
      if (!(error instanceof QuotaError)) return notYet(error);
      const midnight = startOfDay("Seoul", addDays(dayIn("Seoul", now()), 1));
      return { ready: false, fault: true, saw: error.message, not_for: (Number(midnight) - now()) / 1000 };
    });
    return { ...poke, about: { service: dataset.service, date: dataset.date }, waits_for: namesOf(dataset) };
  },
};

async function lookAt(account: SeoulAccount, dataset: Dataset, signal: AbortSignal): Promise<Poke> {
  const { rows: sent, total } = await fetchPage(account, dataset, FIRST_ROWS, signal);
  const title = titleOf(dataset);
  if (sent.length === 0) return { ready: false, saw: `${title} has no rows yet` };
  let rows = withinDay(sent, dataset);
  // Nothing says in which order such a service sends its days.
  const end = Math.min(total ?? 0, MOST_ROWS_SEARCHED);
  for (let first = FIRST_ROWS.last + 1; rows.length === 0 && first <= end; first += PAGE_ROWS) {
    rows = withinDay((await fetchPage(account, dataset, { first, last: first + PAGE_ROWS - 1 }, signal)).rows, dataset);
  }
  const other = (rows.length > 0 ? rows : sent).map((row) => otherTime(row, dataset)).find(Boolean);
  if (other) return { ready: false, saw: `${title} answers with rows of ${other}` };
  if (lackTheirDay(rows, dataset)) return { ready: false, saw: `${title} answers with rows that have no day` };

  // A total that equals the rows asked for may be just the size of the page.
  const count = total === undefined || total === FIRST_ROWS.last || serviceOf(dataset.service).hasWindow ? null : total;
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
