import { open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { BOM, csvLine } from "../../platform/csv_line.ts";
import { progress } from "../../platform/progress.ts";
import { checkReplaceable, publish } from "../../platform/publish.ts";
import type { Page } from "./client.ts";
import type { Row } from "./reply.ts";

export interface Target {
  place: string;
  /** The path as the user knows it. */
  path: string;
  overwrite: boolean;
}

/**
 * Pages wait in a file that has no name, so a job that is killed leaves nothing behind, and the header can name a
 * column that only the last page has. No rows make an empty file, which no sensor takes for ready.
 */
export async function saveCsv(
  pages: AsyncIterable<Page>,
  target: Target,
): Promise<{ rows: number; columns: string[] }> {
  const name = join(tmpdir(), `fantail-${crypto.randomUUID()}`);
  const spool = await open(name, "wx+", 0o600);
  try {
    await rm(name);
    const report = progress("rows");
    const fields = new Set<string>();
    const lengths: number[] = [];
    let rows = 0;
    for await (const page of pages) {
      for (const row of page.rows) for (const field in row) fields.add(field);
      const bytes = Buffer.from(JSON.stringify(page.rows));
      await spool.writeFile(bytes);
      lengths.push(bytes.length);
      rows += page.rows.length;
      report(rows, page.total ?? rows);
    }
    const columns = [...fields];

    async function* lines(): AsyncIterable<string> {
      if (rows > 0) yield BOM + csvLine(columns);
      let position = 0;
      for (const length of lengths) {
        const { buffer } = await spool.read(Buffer.alloc(length), 0, length, position);
        position += length;
        const page: Row[] = JSON.parse(buffer.toString());
        yield page.map((row) => csvLine(columns.map((column) => row[column]))).join("");
      }
    }
    if (rows === 0) keepOldRows(target);
    await publish(target.place, target.path, target.overwrite, lines());
    return { rows, columns };
  } finally {
    await spool.close();
  }
}

function keepOldRows({ place, path }: Target): void {
  try {
    checkReplaceable(place, path, false);
  } catch {
    throw new Error(`Seoul's API has no rows for this now, so ${path} was left as it is`);
  }
}
