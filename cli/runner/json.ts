export type Args = Record<string, unknown>;

export function isRecord(value: unknown): value is Args {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** A script's result as Windmill stores it: JSON, in which whatever was undefined is null. */
export function asStored(value: unknown): unknown {
  return JSON.parse(JSON.stringify(value, (_, inner) => inner ?? null));
}
