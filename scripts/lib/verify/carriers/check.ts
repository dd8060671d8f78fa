import type { Carrier } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import type { Attempt } from "../../queue/worker.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Verdict } from "../../records/verdict.ts";
import type { Outcome } from "../../records/write_verdicts.ts";
import type { Calls } from "../calls.ts";
import type { Checker, CheckerFor } from "../worker.ts";
import { CarrierReader } from "./codes.ts";

export const WRONG_CODE: Verdict = {
  status: "failed",
  reason: "wrong_verification_code",
  gov_status: "參數驗證碼錯誤",
};

export const checkCarriers: CheckerFor = ({ store }, calls) => {
  const reader = new CarrierReader(store);
  return {
    plan: (groups) =>
      Promise.all(
        groups.flat().map(async (record) => {
          const carrier = await reader.read(record);
          if (typeof carrier === "object") return { records: [record], run: () => ask(calls, record, carrier) };
          return {
            record,
            status: carrier === "malformed" ? "failed" : "needs_review",
            reason: carrier,
            gov_status: "",
          };
        }),
      ),
    passes: carrierControl(reader, calls),
  };
};

export function carrierControl(reader: CarrierReader, calls: Calls): Checker["passes"] {
  return async (record) => {
    const carrier = await reader.read(record);
    return typeof carrier === "object" && (await ask(calls, record, carrier)).answer === "yes";
  };
}

async function ask(calls: Calls, record: StoredRecord, carrier: Carrier): Promise<Attempt<Outcome>> {
  const accepted = await calls.uncounted((ministry) => ministry.carrierAccepted(carrier));
  if (accepted instanceof Failure) return { outcomes: [], failure: accepted };
  if (!accepted) return { outcomes: [{ ...WRONG_CODE, record }], answer: "no" };
  return { outcomes: [{ record, status: "bound", gov_status: "執行成功" }], answer: "yes" };
}
