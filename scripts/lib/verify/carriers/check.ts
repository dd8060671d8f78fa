// Asks whether each pending carrier's verification code is right.
import type { Carrier } from "../../ministry/client.ts";
import { Failure } from "../../ministry/failures.ts";
import type { Attempt, Task } from "../../queue/worker.ts";
import { byAge } from "../../records/age.ts";
import type { StoredRecord } from "../../records/record.ts";
import type { Verdict } from "../../records/verdict.ts";
import { type Outcome, writeVerdicts } from "../../records/write_verdicts.ts";
import type { CheckerFor } from "../worker.ts";
import { barcodeOf, CarrierReader } from "./codes.ts";
import { WrongCodes } from "./wrong_codes.ts";

export const WRONG_CODE: Verdict = {
  status: "failed",
  reason: "wrong_verification_code",
  gov_status: "參數驗證碼錯誤",
};
const BOUND: Verdict = { status: "bound", gov_status: "執行成功" };

interface Opened extends Carrier {
  record: StoredRecord;
}

export const checkCarriers: CheckerFor = (context, calls) => {
  const reader = new CarrierReader(context.store);
  const wrongCodes = new WrongCodes(context.store);
  const isAccepted = (carrier: Carrier): Promise<boolean | Failure> =>
    calls.uncounted((ministry) => ministry.carrierAccepted(carrier));

  async function plan(groups: StoredRecord[][]): Promise<(Outcome | Task<StoredRecord, Outcome>)[]> {
    const outcomes: Outcome[] = [];
    const open = async (group: StoredRecord[]): Promise<Opened[]> => {
      const opened: Opened[] = [];
      for (const record of group.toSorted(byAge)) {
        const carrier = await reader.read(record);
        if (typeof carrier === "object") opened.push({ ...carrier, record });
        else
          outcomes.push({
            record,
            status: carrier === "malformed" ? "failed" : "needs_review",
            reason: carrier,
            gov_status: "",
          });
      }
      return opened;
    };
    const barcodes = (await Promise.all(groups.map(open))).filter(({ length }) => length > 0);
    await wrongCodes.prepay(barcodes.map(([oldest]) => oldest as Opened));
    const tasks = barcodes.map((opened) => ({
      records: opened.map(({ record }) => record),
      run: () => tryCodes(opened),
    }));
    return [...outcomes, ...tasks];
  }

  /** The records of one barcode, oldest first. Each distinct code is asked about once. */
  async function tryCodes(opened: Opened[]): Promise<Attempt<Outcome>> {
    const attempt: Attempt<Outcome> = { outcomes: [] };
    const verdicts = new Map<string, Verdict>();
    for (const each of opened) {
      const verdict = verdicts.get(each.code) ?? (await tryCode(each, each === opened.at(-1)));
      if (verdict instanceof Failure) return { ...attempt, failure: verdict };
      verdicts.set(each.code, verdict);
      attempt.outcomes.push({ ...verdict, record: each.record });
      if (verdict === BOUND) attempt.answer = "yes";
      if (verdict === WRONG_CODE) attempt.answer ??= "no";
    }
    return attempt;
  }

  async function tryCode(opened: Opened, isLast: boolean): Promise<Verdict | Failure> {
    const due_at = await wrongCodes.reserve(opened);
    if (due_at) return { status: "pending", reason: "too_many_wrong_codes", gov_status: "", due_at };
    let accepted: boolean | Failure | undefined;
    try {
      accepted = await isAccepted(opened);
    } finally {
      // A right code's try is given back with the verdicts, unless the barcode's next code needs it now.
      if (accepted !== false && !(accepted === true && isLast)) await wrongCodes.giveBack([opened]);
    }
    if (accepted instanceof Failure) return accepted;
    return accepted ? BOUND : WRONG_CODE;
  }

  return {
    keyOf: barcodeOf,
    plan,
    giveBack: () => wrongCodes.giveBackUnused(),
    async write(outcomes) {
      const notWrong = outcomes.filter(({ status, reason }) => status === "bound" || reason === "unconfirmed_no");
      await wrongCodes.giveBack(notWrong.map(({ record }) => ({ barcode: barcodeOf(record) ?? "", record })));
      return writeVerdicts(context, outcomes);
    },
    async passes(record) {
      const carrier = await reader.read(record);
      return typeof carrier === "object" ? (await isAccepted(carrier)) === true : undefined;
    },
  };
};
