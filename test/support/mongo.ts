import { inject } from "vitest";

/** One real server for the whole run. Files run side by side, so each test takes a database of its own. */
export const mongoUri: string = inject("mongoUri");
