// Windmill's own `s3` resource, read as Windmill reads it.
import * as z from "zod";
import { SetupError } from "../../platform/errors.ts";
import { pastedSecret } from "../../platform/fields.ts";

export const s3Fields = z.object({
  bucket: z
    .string()
    .trim()
    .regex(/^\w[\w.-]*$/, "must be a bucket's name alone, without s3:// or a folder"),
  region: z.string().trim().default("us-east-1"),
  endPoint: z.string().trim().optional(),
  port: z.number().int().min(0).max(65_535).optional(),
  useSSL: z.boolean().default(true),
  pathStyle: z.boolean().default(true),
  accessKey: pastedSecret("The access key's id").optional(),
  secretKey: pastedSecret("The access key's secret").optional(),
  token: pastedSecret("The session token of a temporary key").optional(),
});

export type S3Connection = z.output<typeof s3Fields>;

export function bucketUrl({ bucket, region, endPoint, port, useSSL, pathStyle }: S3Connection): string {
  const host = endPoint ?? `s3.${region}.amazonaws.com`;
  // An endpoint that is a whole address names the bucket itself, if it needs to.
  const address = /^https?:\/\//i.test(host)
    ? host
    : `http${useSSL ? "s" : ""}://${pathStyle ? "" : `${bucket}.`}${host}`;
  if (!URL.canParse(address)) throw new SetupError("The s3 resource's endPoint must be a host, such as s3.example.com");
  const url = new URL(address);
  if (port) url.port = String(port);
  return `${url.origin}${url.pathname.replace(/\/$/, "")}/${pathStyle ? bucket : ""}`;
}
