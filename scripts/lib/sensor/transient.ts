// Tells a network's bad moment from a fault of a user's script. Windmill hands on only an error's name and message.
import { isTransientStatus } from "../platform/network.ts";

/** Errors of the script itself or of its set-up, whatever their messages quote. */
const LASTING_NAME = /^(Setup|Input|Import|ModuleNotFound|Name|Reference|Syntax|Indentation|Attribute|Key)Error$/;
const LASTING = /certificate|\b(401|403) (Client|Unauthorized|Forbidden)|(Error|HTTP|code|status) (401|403)\b/i;

const STATUS = /(?:\b(?:HTTP|status|code|error|answered|returned|responded|got)\b[^\d\n]{0,12}|Error: )(\d{3})\b/gi;
const NETWORK = [
  // Node, Bun and the C library.
  /\bE(CONN(RESET|REFUSED|ABORTED)|TIMEDOUT|PIPE|HOSTUNREACH|NETUNREACH|NOTFOUND|AI_AGAIN)\b/,
  /fetch failed|unable to connect|socket hang up|typo in the url or port|network is unreachable|no route to host/i,
  /connection.{0,12}(reset|refused|closed|aborted|lost|terminated)|(closed|lost).{0,5} connection|timed out/i,
  /^\w*Timeout\w*:|\btimeout (of|exceeded|expired)|(connect|connection|read|request|gateway)[ -]time-?out/i,
  /name resolution|name or service not known|getaddrinfo/i,
  // Python's own classes, and those of requests and httpx.
  /^(Connect(ion)?|BrokenPipe|Read|Write|Network|(Remote)?Protocol|ChunkedEncoding)Error:|^(RemoteDisconnected|IncompleteRead):/,
  /service unavailable|bad gateway|too many requests|internal server error/i,
];

/** What a script that does not look at the status makes of a gateway's page. */
const NOT_JSON = /^JSONDecodeError:|^SyntaxError: .*JSON/;

export function isSetupFault(name: string, message: string): boolean {
  return LASTING_NAME.test(name) && !NOT_JSON.test(`${name}: ${message}`);
}

export function isNetworkError(name: string, message: string): boolean {
  const text = `${name}: ${message.slice(0, 2000)}`;
  if (isSetupFault(name, message) || LASTING.test(text)) return false;
  const statuses = [...text.matchAll(STATUS)].map(([, status]) => Number(status));
  return NOT_JSON.test(text) || statuses.some(isTransientStatus) || NETWORK.some((pattern) => pattern.test(text));
}
