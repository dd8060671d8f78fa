// Preloaded into each local run. The runner enters each job through AsyncLocalStorage, with the script's path.
import { AsyncLocalStorage } from "node:async_hooks";
import { appendFileSync } from "node:fs";

const record = process.env.FANTAIL_TEST_SCRIPTS_RUN;
const { run } = AsyncLocalStorage.prototype;
AsyncLocalStorage.prototype.run = function (job, ...rest) {
  if (record && job?.env) appendFileSync(record, `${job.env.WM_JOB_PATH}\n`);
  return run.call(this, job, ...rest);
};
