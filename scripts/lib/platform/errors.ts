/** The caller's input cannot be used. `field` names the input to fix. */
export class InputError extends Error {
  override name = "InputError";

  constructor(
    readonly field: string,
    problem: string,
  ) {
    super(`${field}: ${problem}`);
  }
}

/** A resource or an account is wrong. Trying again will not help until a person fixes it. */
export class SetupError extends Error {
  override name = "SetupError";
}

/** An outside service fails for every request. The next run may find it back. */
export class OutageError extends Error {
  override name = "OutageError";
}

export function errorName(error: unknown): string {
  return error instanceof Error ? error.name : "Error";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** An error that was handed on as data, from another job. */
export function revived({ name, message }: { name: string; message: string }): Error {
  return Object.assign(new Error(message), { name });
}
