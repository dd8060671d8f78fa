const utf8 = new TextDecoder();

/** A reply's body, or nothing if it is over the limit. The rest of such a body is never read. */
export async function textWithin(response: Response, mostBytes: number): Promise<string | undefined> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    bytes += chunk.length;
    if (bytes > mostBytes) return undefined;
    chunks.push(chunk);
  }
  return utf8.decode(Buffer.concat(chunks));
}
