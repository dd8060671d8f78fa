import * as z from "zod";
import { connectionField } from "../lib/platform/connection.ts";
import { defineForm } from "../lib/platform/form.ts";
import { verbatim } from "../lib/platform/verbatim.ts";
import { runCheck } from "../lib/sensor/poke.ts";
import type { Poke } from "../lib/sensor/rules.ts";
import { checkSql } from "../lib/sources/sql/check.ts";

export const form = defineForm({
  summary: "Step: run a SQL query",
  description: "Says whether a query's first cell is anything but 0, empty, false or null. wait_for_sql repeats it.",
  input: {
    connection: verbatim(connectionField("The database, as a postgresql or mysql resource")),
    query: verbatim(z.string().trim().describe("Such as SELECT count(*) FROM sales WHERE day = '{yyyy-mm-dd}'")),
  },
});

export async function main(connection: string, query: string): Promise<Poke> {
  return runCheck(form, { connection, query }, { check: checkSql });
}
