// Every row of a data set, in order, from pages fetched several at a time.
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { pMapIterable } from "p-map";
import { InputError, OutageError } from "../../platform/errors.ts";
import { log } from "../../platform/secrets.ts";
import { fetchPage, PAGE_ROWS, type Page, REQUEST_SECONDS } from "./client.ts";
import { type Dataset, titleOf } from "./dataset.ts";
import { otherTime, withinDay } from "./row_time.ts";
import type { SeoulAccount } from "./seoul_open_data.resource.ts";

const MOST_ROWS = 10_000_000;
const RETRY_AFTER_MS = [200, 600, 1800, 5400];

/** Each page's `total` is the size of the whole data set, where the service tells it. */
export async function* pagesOf(account: SeoulAccount, dataset: Dataset, concurrency: number): AsyncIterable<Page> {
  const over = new AbortController();
  let total: number | undefined;
  let count = 0;
  let lastRowSeen = 0;

  const pageFrom = (first: number): Promise<Page> =>
    withRetries(`${titleOf(dataset)} from row ${first}`, over.signal, async () => {
      const signal = AbortSignal.any([over.signal, AbortSignal.timeout(REQUEST_SECONDS * 1000)]);
      const page = await fetchPage(account, dataset, { first, last: first + PAGE_ROWS - 1 }, signal);
      const last = first + page.rows.length - 1;
      const isGap = page.rows.length < PAGE_ROWS && last < lastRowSeen;
      const problem = problemWith(page, first, total, dataset) ?? (isGap && `no row ${last + 1}, but later ones`);
      if (problem) throw new OutageError(`Seoul's API sent ${problem}`);
      if (page.rows.length > 0) lastRowSeen = Math.max(lastRowSeen, last);
      return page;
    });

  try {
    let before: Page | undefined;
    // Without a total, a short page only seems to be the end. It is once the rows after it are none, twice, and so are
    // those a page further on.
    while (count !== total) {
      const opening = await pageFrom(count + 1);
      // This also ends a service that takes no notice of the range, and would answer alike for ever.
      if (opening.rows.length < PAGE_ROWS && isDeepStrictEqual(opening, before)) return;
      before = opening;
      if (opening.rows.length === 0) {
        await pageFrom(count + 1 + PAGE_ROWS);
        continue;
      }
      if (opening.total !== opening.rows.length) total = opening.total;
      if ((total ?? count) > MOST_ROWS) throw new InputError("service", `has more than ${MOST_ROWS} rows`);
      count += opening.rows.length;
      yield { rows: withinDay(opening.rows, dataset), total };
      if (opening.rows.length < PAGE_ROWS) continue;

      // Without a total, a page asked for ahead may be past the end, and each call counts against the quota.
      const ahead = Math.min(Math.floor(count / PAGE_ROWS / 2), 2 * concurrency);
      const starts = pageStarts(count + 1, total ?? count + ahead * PAGE_ROWS);
      for await (const { rows } of pMapIterable(starts, pageFrom, { concurrency, backpressure: 2 * concurrency })) {
        count += rows.length;
        yield { rows: withinDay(rows, dataset), total };
        if (rows.length < PAGE_ROWS) break;
      }
    }
  } finally {
    over.abort();
  }
}

function* pageStarts(from: number, to: number): Iterable<number> {
  for (let first = from; first <= to; first += PAGE_ROWS) yield first;
}

function problemWith(page: Page, first: number, knownTotal: number | undefined, dataset: Dataset): string | undefined {
  const { rows } = page;
  const other = withinDay(rows, dataset)
    .map((row) => otherTime(row, dataset))
    .find(Boolean);
  if (other) return `rows of ${other}`;
  if (rows.length > PAGE_ROWS) return `${rows.length} rows where ${PAGE_ROWS} were asked for`;
  const total = knownTotal ?? (page.total === rows.length ? undefined : page.total);
  if (total === undefined) return undefined;
  const due = Math.max(0, Math.min(PAGE_ROWS, total - first + 1));
  if (rows.length !== due) return `${rows.length} rows where ${due} were due`;
  return page.total === total ? undefined : `a total of ${page.total} after one of ${total}, so the data is changing`;
}

async function withRetries<Result>(what: string, signal: AbortSignal, work: () => Promise<Result>): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof OutageError) || signal.aborted) throw error;
      const delay = RETRY_AFTER_MS[failures];
      if (delay === undefined)
        throw new OutageError(`${what}: ${error.message}, ${failures + 1} times. Nothing was saved`);
      log(`${what}: ${error.message}. Trying again.`);
      await setTimeout(delay, undefined, { signal });
    }
  }
}
