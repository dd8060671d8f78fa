import type * as z from "zod";
import { httpUrl, pastedSecret, resource } from "../../platform/fields.ts";

export const seoulOpenData = resource("seoul_open_data", "An account at the Seoul Open Data Plaza", {
  api_key: pastedSecret("The authentication key (인증키) from data.seoul.go.kr"),
  base_url: httpUrl("The API's address").default("http://openapi.seoul.go.kr:8088"),
});

export type SeoulOpenData = z.input<typeof seoulOpenData>;
export type SeoulAccount = z.output<typeof seoulOpenData>;
