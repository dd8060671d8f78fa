// Reads a file of registrations as a stream, and stores each row as a submission.
import { constants, open } from "node:fs/promises";
import { InputError } from "../../../platform/errors.ts";
import { garbageCollector } from "../../../platform/garbage.ts";
import { errorCode } from "../../../platform/paths.ts";
import { progress } from "../../../platform/progress.ts";
import type { Store } from "../../../records/store.ts";
import type { Fields } from "../fields.ts";
import { type CampaignLookup, readInvoiceSubmission, typedCampaign } from "../invoice_submission.ts";
import { type Column, Headers } from "./columns.ts";
import { csvTable } from "./csv.ts";
import { RowReader, registeredAt } from "./rows.ts";
import type { OnRead, Table } from "./table.ts";
import { openWriter, type Registration, type Writer } from "./writer.ts";
import { xlsxTables } from "./xlsx.ts";

export const LARGEST_FILE_MB = 500;
const MOST_LISTED = 100;
const MOST_CAMPAIGNS = 1000;
const BATCH_ROWS = 1000;
/** MongoDB writes one batch while the next is read. */
const BATCHES_IN_FLIGHT = 2;

export interface ImportOptions {
  campaign?: string;
  columns?: Partial<Record<Column, string>>;
  encoding: string;
  dry_run: boolean;
}

export interface Imported {
  imported: number;
  repeated: number;
  refused: number;
  /** The first of them. A cause names a field, and never repeats its value. */
  refused_rows: { sheet?: string; line: number; field: string; cause: string }[];
  ignored_columns: string[];
  ignored_sheets: string[];
}

export async function importFile(
  store: Store,
  place: string,
  options: ImportOptions,
  lookUp: CampaignLookup,
): Promise<Imported> {
  const campaign = options.campaign && (await lookUp(store, options.campaign)).name;
  const headers = new Headers(options.columns ?? {});
  const show = progress("KB read");
  const tables = await tablesIn(place, options.encoding, headers, (bytes, total) => show(bytes >> 10, total >> 10));
  const run = new Import(store, lookUp, campaign, options.dry_run);
  const readers: RowReader[] = [];
  try {
    for await (const table of tables) readers.push(await run.read(table, new RowReader(table, headers)));
  } finally {
    await run.finish();
  }
  if (readers.some(({ hasHeader }) => hasHeader)) return run.result;
  const [missing = headers.missing(new Map())] = readers
    .map((each) => each.missing)
    .sort((a, b) => a.length - b.length);
  throw new InputError(
    "columns",
    `the file has no header for ${missing.join(", ")}. Name its own, as in {"inv_num": "No."}` +
      ", or set encoding if it is not UTF-8",
  );
}

async function tablesIn(
  place: string,
  encoding: string,
  headers: Headers,
  onRead: OnRead,
): Promise<AsyncIterable<Table> | Table[]> {
  const { size, start } = await peek(place);
  if (size === 0) throw new InputError("path", "is an empty file");
  if (size > LARGEST_FILE_MB * 1e6) throw new InputError("path", `is over ${LARGEST_FILE_MB} MB; split it`);
  if (start === "504b0304") return xlsxTables(place, onRead);
  if (start === "d0cf11e0") throw new InputError("path", "is an .xls file or has a password; save it as a plain .xlsx");
  return [csvTable(place, encoding, (cells) => headers.find(cells).size, onRead)];
}

async function peek(place: string): Promise<{ size: number; start: string }> {
  const file = await open(place, constants.O_RDONLY | constants.O_NONBLOCK).catch((error) => {
    throw new InputError(
      "path",
      errorCode(error) === "ENOENT" ? "there is no such file" : `cannot be read (${errorCode(error)})`,
    );
  });
  try {
    const stats = await file.stat();
    if (!stats.isFile()) throw new InputError("path", "is not a file");
    return { size: stats.size, start: (await file.read(Buffer.alloc(4))).buffer.toString("hex") };
  } finally {
    await file.close();
  }
}

class Import {
  readonly result: Imported = {
    imported: 0,
    repeated: 0,
    refused: 0,
    refused_rows: [],
    ignored_columns: [],
    ignored_sheets: [],
  };
  private readonly campaigns = new Map<string, string | InputError>();
  private readonly writes: Promise<void>[] = [];
  private readonly collectGarbage = garbageCollector();
  private writer: Promise<Writer> | undefined;
  private batch: Registration[] = [];

  constructor(
    private readonly store: Store,
    private readonly lookUp: CampaignLookup,
    private readonly campaign: string | undefined,
    private readonly dryRun: boolean,
  ) {}

  async read(table: Table, reader: RowReader): Promise<RowReader> {
    for await (const rows of table.chunks) {
      const now = this.store.now();
      for (const row of rows) {
        try {
          const fields = reader.fieldsOf(row);
          if (!fields) continue;
          const campaign = fields.campaign ? await this.campaignIn(fields) : this.campaign;
          const submission = readInvoiceSubmission(fields, campaign, now);
          this.batch.push({ submission, created: registeredAt(fields, now) });
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          const refusal = { sheet: table.sheet, line: row.line, field: error.field, cause: error.message };
          if (this.result.refused++ < MOST_LISTED) this.result.refused_rows.push(refusal);
        }
      }
      this.collectGarbage(rows.length);
      if (reader.hasGivenUp) break;
      if (this.batch.length >= BATCH_ROWS) await this.flush();
    }
    this.result.ignored_columns = [...new Set([...this.result.ignored_columns, ...reader.ignored])].slice(
      0,
      MOST_LISTED,
    );
    if (!reader.hasHeader && table.sheet) this.result.ignored_sheets.push(table.sheet);
    return reader;
  }

  async finish(): Promise<void> {
    if (this.batch.length > 0) await this.flush();
    await Promise.all(this.writes);
  }

  private async flush(): Promise<void> {
    const { batch, result } = this;
    this.batch = [];
    this.writer ??= openWriter(this.store, this.dryRun);
    const write = (await this.writer)(batch, this.store.now()).then((added) => {
      result.imported += added;
      result.repeated += batch.length - added;
    });
    // Its error is met when its turn comes.
    write.catch(() => {});
    if (this.writes.push(write) >= BATCHES_IN_FLIGHT) await this.writes.shift();
  }

  private async campaignIn(fields: Fields): Promise<string> {
    const typed = typedCampaign(fields) as string;
    const unknown = (): InputError => new InputError("campaign", "is not the name of a saved campaign that is open");
    if (!this.campaigns.has(typed) && this.campaigns.size < MOST_CAMPAIGNS) {
      const saved = await this.lookUp(this.store, typed).catch((error) => {
        if (!(error instanceof InputError)) throw error;
      });
      this.campaigns.set(typed, saved?.name ?? unknown());
    }
    const campaign = this.campaigns.get(typed) ?? unknown();
    if (typeof campaign !== "string") throw campaign;
    if (this.campaign && campaign !== this.campaign) throw new InputError("campaign", "is not the one being imported");
    return campaign;
  }
}
