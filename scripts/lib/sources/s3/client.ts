// One page of ListObjectsV2. Bun's own client will not do: it leaves `&amp;` in keys, takes a listing that is cut off
// for a whole one, and does not tell a 403 from a 503.
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { AwsV4Signer } from "aws4fetch";
import ky from "ky";
import { OutageError, SetupError } from "../../platform/errors.ts";
import { isCertificateError, isTransientStatus } from "../../platform/network.ts";
import { errorCode } from "../../platform/paths.ts";
import { textWithin } from "../../platform/response_text.ts";
import type { Entry } from "../files/storage.ts";
import { bucketUrl, type S3Connection } from "./connection.ts";

export interface Page {
  objects: Entry[];
  /** The continuation token, unless this page is the last. */
  next?: string;
}

export type PageQuery = { prefix: string; "continuation-token"?: string; "start-after"?: string };

const REQUEST_MS = 30_000;
const LARGEST_REPLY_BYTES = 16 * 2 ** 20;
const KEYS = "Check accessKey and secretKey in the s3 resource";
const REGION = "Check region and endPoint in the s3 resource";
const ADVICE: Record<string, string> = {
  AccessDenied: "Check the s3 resource's keys, and that they may list the bucket (s3:ListBucket)",
  InvalidAccessKeyId: KEYS,
  SignatureDoesNotMatch: KEYS,
  ExpiredToken: "Renew token in the s3 resource",
  NoSuchBucket: "Check bucket in the s3 resource",
  PermanentRedirect: REGION,
  AuthorizationHeaderMalformed: REGION,
  RequestTimeTooSkewed: "Set the worker's clock",
};

export async function listPage(connection: S3Connection, query: PageQuery, signal: AbortSignal): Promise<Page> {
  const { status, body } = await get(connection, query, AbortSignal.any([signal, AbortSignal.timeout(REQUEST_MS)]));
  const reply = rootOf(body);
  if (status === 200 && reply?.name === "ListBucketResult") return pageOf(reply);

  // An error's message can repeat the key and what was signed, so only its code is shown.
  const code = /^\w{1,60}$/.exec((reply && textIn(reply, "Code")) ?? "")?.[0];
  const said = `S3 answered HTTP ${status} ${code ?? "and no listing"} for the bucket ${connection.bucket}`;
  const isTransient = [200, 307].includes(status) || isTransientStatus(status) || code === "RequestTimeout";
  if (isTransient && code !== "NoSuchBucket") throw new OutageError(said);
  throw new SetupError(`${said}. ${ADVICE[code ?? ""] ?? "Check the s3 resource"}`);
}

async function get(
  connection: S3Connection,
  query: PageQuery,
  signal: AbortSignal,
): Promise<{ status: number; body: string }> {
  // XML cannot hold every character that a key can, so keys are asked for URL-encoded.
  const pairs = Object.entries({ "list-type": "2", "encoding-type": "url", ...query }).filter(([, value]) => value);
  const url = `${bucketUrl(connection)}?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(value.toWellFormed())}`).join("&")}`;
  const { accessKey: accessKeyId, secretKey: secretAccessKey, token: sessionToken, region } = connection;
  // Without keys the request is anonymous, as a public bucket takes it. The worker's own role is never used.
  const signer =
    accessKeyId &&
    secretAccessKey &&
    new AwsV4Signer({ url, accessKeyId, secretAccessKey, sessionToken, region, service: "s3" });
  try {
    const headers = signer ? (await signer.sign()).headers : undefined;
    const response = await ky(url, {
      headers,
      signal,
      timeout: false,
      retry: 0,
      throwHttpErrors: false,
      redirect: "manual",
    });
    const body = await textWithin(response, LARGEST_REPLY_BYTES);
    if (body === undefined) throw new OutageError("S3 sent a reply of more than 16 MB");
    return { status: response.status, body };
  } catch (error) {
    if (error instanceof OutageError) throw error;
    if (signal.aborted) throw new OutageError("S3 did not answer in time, and the call was cut off");
    const code = errorCode(error) ?? "the connection failed";
    if (isCertificateError(code)) throw new SetupError(`S3's certificate is not trusted (${code}). ${REGION}`);
    throw new OutageError(`S3 could not be reached (${code})`);
  }
}

function pageOf(result: XmlElement): Page {
  const isEncoded = textIn(result, "EncodingType") === "url";
  const objects = elementsIn(result, "Contents").map((object) => {
    const [key = "", size, time = "", etag] = ["Key", "Size", "LastModified", "ETag"].map((name) =>
      textIn(object, name),
    );
    const path = isEncoded ? (new URLSearchParams(`key=${key.replaceAll("&", "%26")}`).get("key") ?? "") : key;
    return { path, size: Number(size), modified: Date.parse(time), version: `${etag}@${time}` };
  });
  if (textIn(result, "IsTruncated") !== "true") return { objects };
  const next = textIn(result, "NextContinuationToken");
  if (!next)
    throw new SetupError("This server cuts its listing short without a continuation token, so it lacks ListObjectsV2");
  return { objects, next };
}

function rootOf(xml: string): XmlElement | undefined {
  try {
    return parseXml(xml).root ?? undefined;
  } catch {
    return undefined;
  }
}

function elementsIn(parent: XmlElement, name: string): XmlElement[] {
  return parent.children.filter((child): child is XmlElement => child instanceof XmlElement && child.name === name);
}

function textIn(parent: XmlElement, name: string): string | undefined {
  return elementsIn(parent, name)[0]?.text;
}
