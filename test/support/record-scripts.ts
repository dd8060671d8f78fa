// Preloaded into each local run. The runner imports an entry script only in order to run it.
import { appendFileSync } from "node:fs";

const record = process.env.FANTAIL_TEST_SCRIPTS_RUN;
if (record) process.on("exit", () => appendFileSync(record, `${Object.keys(require.cache).join("\n")}\n`));
