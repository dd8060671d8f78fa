// The stand-in's API behind Bun's own server. Through node:http it takes twice the CPU, which on a small machine
// comes out of whichever side is fast enough to need it.
import type { StandInMinistry } from "../cli/stand-ins/ministry/server.ts";

declare const Bun: {
  serve(options: { hostname: string; port: number; fetch(request: Request): Promise<Response> }): {
    url: URL;
    stop(force: boolean): void;
  };
};

/** Points the stand-in's resource at a server that cannot misbehave, and gives the function that stops it. */
export function serveInstantly({ api, resource }: StandInMinistry): () => void {
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    async fetch(request) {
      const form = Object.fromEntries(new URLSearchParams(await request.text()));
      api.count(form);
      return Response.json(api.answer(request.url, form));
    },
  });
  resource.base_url = new URL("PB2CAPIVAN", server.url).href;
  return () => server.stop(true);
}
