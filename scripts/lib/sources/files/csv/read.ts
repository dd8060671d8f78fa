import type { FileHandle } from "node:fs/promises";
import { InputError } from "../../../platform/errors.ts";

const CHUNK_BYTES = 2 ** 18;
const STRAY_NULS = 3;
/** In these, a byte of a character can look like a separator or a line end. */
const DECODED_FIRST = /^(utf-16|big5|gbk|gb18030|shift_jis)/;

/**
 * A file's bytes after its byte order mark, in an encoding whose quotes and line ends are single bytes.
 * Each chunk is good only until the next is asked for.
 */
export async function* csvBytes(
  file: FileHandle,
  encoding: string | undefined,
  onRead: (bytes: number) => void,
): AsyncIterable<Uint8Array> {
  const { buffer: start, bytesRead } = await file.read(Buffer.alloc(512), 0, 512, 0);
  const marked = { fffe: "utf-16le", feff: "utf-16be" }[start.toString("hex", 0, 2)];
  const label = marked ?? encoding;
  const wide = label && DECODED_FIRST.test(label) ? new TextDecoder(label) : undefined;
  if (!label?.startsWith("utf-16") && isBinary(start.subarray(0, bytesRead))) {
    throw new InputError("path", "it is not CSV text. Unpack it, save it as CSV, or for UTF-16 set encoding");
  }

  const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let position = start.toString("hex", 0, 3) === "efbbbf" ? 3 : 0; ; ) {
    const chunk = buffer.subarray(0, (await file.read(buffer, 0, CHUNK_BYTES, position)).bytesRead);
    if (chunk.length === 0) return;
    position += chunk.length;
    yield wide ? Buffer.from(wide.decode(chunk, { stream: true })) : chunk;
    onRead(position);
  }
}

/** A zip, as an .xlsx is, a gzip, or something with more than a stray NUL. */
function isBinary(start: Buffer): boolean {
  return (
    /^(504b0304|1f8b08)/.test(start.toString("hex", 0, 4)) || start.filter((byte) => byte === 0).length > STRAY_NULS
  );
}
