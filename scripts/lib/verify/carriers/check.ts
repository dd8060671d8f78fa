import type { Carrier, Ministry } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import type { Call, Checker, Decision } from "../../queue/checker.ts";
import type { Desk, Queue } from "../../records/desk.ts";
import { CarrierReader } from "./codes.ts";

export const PENDING_CARRIERS: Queue = { name: "check", kind: "carrier", takes: "pending" };

export const WRONG_CODE: Decision = {
  status: "failed",
  reason: "wrong_verification_code",
  gov_status: "參數驗證碼錯誤",
};

export function carrierChecker({ store }: Desk): Checker {
  const reader = new CarrierReader(store);
  return {
    async plan(record): Promise<Decision | Call> {
      const carrier = await reader.read(record);
      if (typeof carrier === "object") return { ask: (ministry) => askAbout(carrier, ministry) };
      return { status: carrier === "malformed" ? "failed" : "needs_review", reason: carrier };
    },
  };
}

async function askAbout(carrier: Carrier, ministry: Ministry): Promise<Decision | Failure> {
  const accepted = await ministry.carrierAccepted(carrier);
  if (accepted instanceof Failure) return accepted;
  return accepted ? { status: "bound", gov_status: "執行成功" } : WRONG_CODE;
}
