import * as z from "zod";
import { resource } from "./fields.ts";

export const fileRoot = resource("file_root", "The folder that file sensors and downloads are confined to", {
  path: z.string().trim().describe("A folder that every worker sees at the same place, such as /data"),
});

export type FileRoot = z.input<typeof fileRoot>;
