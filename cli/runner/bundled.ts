// fantail's own scripts and flows by their files, as the bundle holds them. Outside it this is empty.
import type { Flow } from "../openflow.ts";
import type { Entrypoint, Parameter } from "../signature.ts";

export const bundled: {
  scripts: Record<string, () => Promise<Record<string, unknown>>>;
  parameters: Record<string, Record<Entrypoint, Parameter[]>>;
  flows: Record<string, Flow>;
} = { scripts: {}, parameters: {}, flows: {} };
