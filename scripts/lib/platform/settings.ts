import * as z from "zod";
import { SetupError } from "./errors.ts";
import { readInput } from "./input.ts";
import { type Settings, settings } from "./settings.resource.ts";
import { api } from "./windmill.ts";

export const SETTINGS_PATH = "f/fantail/settings";

type Stored = Partial<Record<keyof Settings, unknown>> | null;

/** One field of the optional settings. Each is read alone, so that a bad `alert_url` cannot stop a sensor. */
export async function setting(name: keyof Settings): Promise<string | undefined> {
  const stored = await api<Stored>(`resources/get_value/${SETTINGS_PATH}`).catch((error) => {
    if (error instanceof SetupError) return null;
    throw error;
  });
  const isReference = String(stored?.[name]).startsWith("$");
  const value = isReference ? await api<Stored>(`resources/get_value_interpolated/${SETTINGS_PATH}`) : stored;
  return readInput(z.object({ settings }), { settings: { [name]: value?.[name] } }).settings[name];
}
