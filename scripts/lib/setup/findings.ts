// Reads each resource, and gathers what was found of it.
import * as z from "zod";
import { callback } from "../callbacks/callback.resource.ts";
import { twEinvoice } from "../ministry/tw_einvoice.resource.ts";
import { messageOf, SetupError } from "../platform/errors.ts";
import { fileRoot } from "../platform/file_root.resource.ts";
import { readInput } from "../platform/input.ts";
import { log, mask } from "../platform/secrets.ts";
import { settings } from "../platform/settings.resource.ts";
import { api } from "../platform/windmill.ts";
import { invoiceStore } from "../records/invoice_store.resource.ts";
import { seoulOpenData } from "../sources/seoul/seoul_open_data.resource.ts";

/** By their names under f/fantail. */
const RESOURCES = {
  invoice_store: { schema: invoiceStore, neededFor: "invoices and carriers" },
  tw_einvoice: { schema: twEinvoice, neededFor: "invoices and carriers" },
  seoul_open_data: { schema: seoulOpenData, neededFor: "Seoul's sensor and downloads" },
  file_root: { schema: fileRoot, neededFor: "file sensors and downloads" },
  callback: { schema: callback, neededFor: "telling your own server of verdicts" },
  settings: { schema: settings, neededFor: "alerts and a time zone" },
};

export type ResourceName = keyof typeof RESOURCES;

export interface Finding {
  resource: ResourceName | "run history";
  state: "ok" | "wrong" | "not set up";
  finding: string;
}

export class Findings {
  readonly all: Finding[] = [];
  /** Secret fields that are stored in the resource itself, such as `invoice_store.uri`. */
  readonly inClear: string[] = [];

  constructor(private readonly given: Partial<Record<ResourceName, unknown>>) {}

  note(resource: Finding["resource"], state: Finding["state"], text: string): void {
    this.all.push({ resource, state, finding: mask(text) });
    log(`${resource}: ${state}. ${text}`);
  }

  async attempt<Result>(resource: Finding["resource"], work: () => Promise<Result>): Promise<Result | undefined> {
    try {
      return await work();
    } catch (error) {
      this.note(resource, "wrong", messageOf(error));
      return undefined;
    }
  }

  /** `work` says what it found, or throws what is wrong. */
  async check(resource: Finding["resource"], work: () => Promise<string>): Promise<boolean> {
    const found = await this.attempt(resource, work);
    if (found) this.note(resource, "ok", found);
    return !!found;
  }

  read<Name extends ResourceName>(name: Name): Promise<z.output<(typeof RESOURCES)[Name]["schema"]> | undefined> {
    const { schema, neededFor } = RESOURCES[name];
    const path = `f/fantail/${name}`;
    return this.attempt(name, async () => {
      const stored = await storedAt(path);
      this.inClear.push(...secretsInClear(schema, stored).map((field) => `${name}.${field}`));
      // Read twice, since Windmill says "not found" of a missing variable in it too.
      const value = this.given[name] ?? (stored && (await api(`resources/get_value_interpolated/${path}`)));
      if (value) return readInput(z.object({ [name]: schema }), { [name]: value })[name] as never;
      await refuseStrays(path, String(schema.meta()?.format).replace("resource-", ""));
      this.note(name, "not set up", `Create the resource ${path} for ${neededFor}.`);
      return undefined;
    });
  }

  isMissing(name: ResourceName): boolean {
    return this.all.some(({ resource, state }) => resource === name && state === "not set up");
  }
}

/** With its `$var:` references unresolved. */
function storedAt(path: string): Promise<unknown> {
  return api(`resources/get_value/${path}`).catch((error) => {
    if (!(error instanceof SetupError)) throw error;
  });
}

function secretsInClear(schema: z.ZodObject, stored: unknown): string[] {
  return Object.entries(stored ?? {}).flatMap(([name, value]) => {
    const field = schema.shape[name];
    const isSecret = field && z.globalRegistry.get(field instanceof z.ZodOptional ? field.unwrap() : field)?.password;
    return isSecret && value && !/^\$(var|res):/.test(String(value)) ? name : [];
  });
}

/** Windmill's form proposes a path of its own, where no flow looks. */
async function refuseStrays(path: string, resource_type: string): Promise<void> {
  const strays = await api<{ path: string }[]>("resources/list", { searchParams: { resource_type, per_page: 5 } });
  if (strays.length === 0) return;
  const paths = strays.map((stray) => stray.path).join(", ");
  throw new SetupError(
    `The flows read ${path}, which does not exist. If you meant ${paths}, edit it and change its path.`,
  );
}
