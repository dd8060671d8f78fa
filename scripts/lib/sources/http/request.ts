import ky from "ky";
import { InputError, SetupError } from "../../platform/errors.ts";
import { hide } from "../../platform/secrets.ts";
import type { HttpEndpoint } from "./http_endpoint.resource.ts";

const REDIRECTS = [301, 302, 303, 307, 308];
const MOST_REDIRECTS = 5;

/** The address of `path` under the base, with the base's own query kept. */
export function urlOf(baseUrl: string, path: string): URL {
  const base = new URL(baseUrl);
  const folder = `${base.origin}${base.pathname.replace(/\/*$/, "/")}`;
  const relative = /^([a-z][a-z\d+.-]*:)?\/\//i.test(path) ? path : `./${path.replace(/^\//, "")}`;
  const from = /^(\?|$)/.test(path) ? [path, base.origin + base.pathname] : [relative, folder];
  const url = URL.parse(from[0] as string, from[1]);
  // Some servers decode a path before they resolve its dots.
  const climbs = /(^|\/|%2f|%5c)(\.|%2e){2}(;|\/|%2f|%5c|$)/i.test(url?.pathname ?? "");
  if (!url || climbs || !`${url.origin}${url.pathname}/`.startsWith(folder)) {
    throw new InputError("path", "cannot leave the resource's base_url");
  }
  url.search = [base.search, url.search].flatMap((query) => query.slice(1) || []).join("&");
  return url;
}

/** The resource's headers, with a login that its address holds. All of them count as secrets. */
export function headersOf({ base_url, headers = {} }: HttpEndpoint): Headers {
  const { username, password, searchParams } = new URL(base_url);
  const login = Buffer.from([username, password].map(decodeURIComponent).join(":")).toString("base64");
  const given = { ...(username && { authorization: `Basic ${login}` }), ...headers };
  const pairs = Object.entries(given).map(([name, value]): [string, string] => [name, String(value).trim()]);
  const values = pairs.flatMap(([, value]) => [value, value.replace(/^\S+ +/, "")]);
  for (const value of [...values, decodeURIComponent(password), ...searchParams.values()]) hide(value);
  try {
    return new Headers(pairs);
  } catch {
    throw new SetupError("The resource's headers hold a name or a value that HTTP does not allow");
  }
}

/** Follows redirects by hand, since fetch would carry every header but Authorization to another host. */
export async function get(first: URL, headers: Headers, signal: AbortSignal): Promise<Response> {
  for (let [url, redirects] = [first, 0]; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await ky(url, {
      headers: url.origin === first.origin ? headers : {},
      redirect: "manual",
      retry: 0,
      timeout: false,
      throwHttpErrors: false,
      signal,
    });
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    const next = location ? URL.parse(location, url) : null;
    if (!next || !/^https?:$/.test(next.protocol)) return response;
    await response.body?.cancel();
    url = next;
  }
  throw new SetupError(`redirected more than ${MOST_REDIRECTS} times`);
}
