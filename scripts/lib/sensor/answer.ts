// Reads what a poke step gave, whether it is one of fantail's checks or a user's script in any language.
import * as z from "zod";
import type { Poke, Rules } from "./rules.ts";
import { isNetworkError, isSetupFault } from "./transient.ts";

export interface Reading extends Pick<Rules, "retry_on_error"> {
  by_exit_code: boolean;
  retry_exit_code?: number;
}

const LONGEST_PHRASE = 300;

const answered = z.object({
  ready: z.boolean(),
  saw: z.string().nullish(),
  value: z.unknown().optional(),
  fault: z.boolean().nullish(),
  about: z.record(z.string(), z.string()).nullish(),
  waits_for: z.array(z.string()).nullish(),
  memo: z.unknown().optional(),
  again_in: z.number().nullish(),
  not_for: z.number().nullish(),
});

const thrown = z.object({
  error: z.object({ name: z.string(), message: z.string(), exit_code: z.number().nullish() }),
});

/** Windmill's words for a job that was cut off, lost its worker, or could not reach its API or database. */
const CUT_OFF = /timeout after exceeding|Job canceled: duration >/;
const MISHAP =
  /no ping from job|terminated by signal|Error executing get request|SqlErr|: Windmill did not give the run's time/i;
/** An argument's error comes after the whole expression that gives it. */
const QUOTED_EXPRESSION = /^.*expression `.*`( failed)?:\s*/s;
/** Bash's exit codes for a command that it cannot run or find, and its words for these and for bad syntax. */
const CANNOT_RUN = [126, 127];
const BROKEN_SCRIPT = /main\.sh: line \d+: (.*: command not found$|syntax error|unexpected EOF|`)/;

export function readAnswer(answer: unknown, reading: Reading): Poke {
  const error = thrown.safeParse(answer).data?.error;
  if (error) return readError(error, reading);
  if (reading.by_exit_code || reading.retry_exit_code !== undefined)
    return { ready: true, saw: "exit code 0", value: answer };
  if (typeof answer === "boolean" || answer == null) return { ready: answer === true, saw: `the check said ${answer}` };

  const poke = answered.safeParse(answer).data;
  // Guessing that "no" or { done: false } means ready would start the next step too soon.
  if (!poke)
    return failure(
      "SetupError",
      `A check must return true, false or { ready, value }, not ${brief(JSON.stringify(answer))}`,
    );
  const given = Object.fromEntries(Object.entries(poke).filter(([, value]) => value != null));
  return { ...given, ready: poke.ready, saw: poke.saw ?? `the check said ${poke.ready}` };
}

function readError({ name, message, exit_code }: z.output<typeof thrown>["error"], reading: Reading): Poke {
  if (name === "OutageError") return fault(message);
  const { retry_on_error = "network", retry_exit_code, by_exit_code } = reading;
  if (name !== "ExecutionErr" && name !== "Canceled") {
    const retries = { network: isNetworkError(name, message), true: !isSetupFault(name, message), false: false };
    return retries[retry_on_error] ? fault(name === "Error" ? message : `${name}: ${message}`) : failure(name, message);
  }
  if (exit_code == null) {
    if (CUT_OFF.test(message)) return fault("the poke did not end, and was cut off");
    return MISHAP.test(message) ? fault(message) : failure("SetupError", message.replace(QUOTED_EXPRESSION, ""));
  }
  const lastLine = message.trim().split("\n").slice(1).at(-1);
  const saw = `exit code ${exit_code}${lastLine ? `, ${brief(lastLine)}` : ""}`;
  if (exit_code === retry_exit_code) return { ready: false, saw };
  const isBroken = CANNOT_RUN.includes(exit_code) || BROKEN_SCRIPT.test(lastLine ?? "");
  const waits = !isBroken && (retry_on_error === "true" || (by_exit_code && retry_exit_code === undefined));
  return waits ? { ready: false, saw } : failure("CheckFailed", `The check ended with ${saw}`);
}

function fault(message: string): Poke {
  return { ready: false, fault: true, saw: brief(message) };
}

function failure(name: string, message: string): Poke {
  return { ready: false, failure: name, saw: message };
}

function brief(text: string): string {
  return text.length > LONGEST_PHRASE ? `${text.slice(0, LONGEST_PHRASE).toWellFormed()}…` : text;
}
