import { OutageError, SetupError } from "../platform/errors.ts";
import { meaningOf, type Reason } from "../records/reasons.ts";

/** A call that says nothing about the record. Whose fault that is shows only beside other calls. */
export class Failure {
  constructor(
    readonly reason: Reason,
    /** For people: "HTTP 502", "code 950". Never text from the reply, which could repeat a secret. */
    readonly detail: string,
    /** The API's own code, if it was the API that answered. */
    readonly code?: number,
    /** What to fix, if this is the set-up's fault when every call meets it. */
    private readonly advice: string | undefined = ADVICE[reason],
  ) {}

  get cause(): string {
    return `${meaningOf(this.reason)} (${this.detail})`;
  }

  /** The error that ends a run when no call gets further than this. */
  asError(): Error {
    if (this.advice) return new SetupError(`${this.cause}, and no call succeeded. ${this.advice}`);
    if (this.reason === "rate_limited") {
      return new OutageError(
        `${this.cause}. The records wait for the next run. If it goes on, lower requests_per_second in the tw_einvoice resource.`,
      );
    }
    return new OutageError(`${this.cause}, and no call succeeded. The records wait for the next run.`);
  }
}

const ADVICE: Partial<Record<Reason, string>> = {
  bad_signature: "Check api_key in the tw_einvoice resource.",
  bad_parameter: "Check base_url and app_id in the tw_einvoice resource.",
  stamp_expired: "Check the clock of the MongoDB server, which the stamps are taken from.",
};

const REASON_OF_CODE: Record<number, Reason> = {
  429: "rate_limited",
  500: "ministry_fault",
  900: "ministry_fault",
  999: "ministry_fault",
  901: "not_found",
  915: "not_found",
  902: "bad_parameter",
  903: "bad_parameter",
  953: "bad_parameter",
  950: "too_many_queries",
  951: "stamp_expired",
  952: "stamp_expired",
  954: "bad_signature",
};

const ACCOUNT_FAULTS: Record<number, string> = {
  904: "The ministry does not know this kind of query (code 904). Check base_url in the tw_einvoice resource.",
  997: "The ministry has blocked this caller's UUID (code 997). Ask the ministry to lift the block.",
  998: "The ministry refused the app id as unknown or suspended (code 998). Check app_id in the tw_einvoice resource.",
};

/** Classes a code that the call did not expect. One that can only be the account's fault is thrown. */
export function failureOfCode(code: number): Failure {
  const accountFault = ACCOUNT_FAULTS[code];
  if (accountFault) throw new SetupError(accountFault);
  return new Failure(REASON_OF_CODE[code] ?? "unknown_code", `code ${code}`, code);
}
