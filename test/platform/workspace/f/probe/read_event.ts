import { getResource } from "windmill-client";

export async function preprocessor(event: { kind: string; body: object }) {
  return { kind: event.kind, body: event.body, root: await getResource("f/fantail/file_root") };
}
