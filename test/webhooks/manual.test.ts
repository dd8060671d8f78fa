import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { onWindmill } from "../support/engine.ts";
import { example, examples } from "../support/manual.ts";
import { scene } from "../support/scene.ts";

const PAGE = "docs/webhooks.md";

test("the page's curl commands get the answers that it shows", async () => {
  const { ministry, post } = await scene({ store: { invoice_date_from: undefined } });
  ministry.api.addInvoice({ number: "AB12345678", day: "2026-09-05", random: "0123" });
  ministry.api.addInvoice({ number: "CD87654321", day: "2026-09-06", random: "4821" });
  ministry.api.addCarrier({ barcode: "/ABC+123", code: "s3cret&Code" });

  // Hands what curl sends to whichever engine the suite runs on.
  const front = createServer(async (request, response) => {
    const [, route, flow] = /^\/api\/(?:r\/main\/(.+)|w\/main\/jobs\/run_wait_result\/f\/f\/fantail\/(\w+))$/.exec(
      request.url,
    );
    const as = request.headers["content-type"].includes("json") ? "json" : "form";
    const sent = await text(request);
    const { status, body } = await post(
      flow ?? route.split("/")[1].replace("_async", ""),
      as === "json" ? JSON.parse(sent) : sent,
      {
        as,
        route,
      },
    );
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const env = {
    PATH: process.env.PATH,
    WINDMILL: `http://127.0.0.1:${front.address().port}`,
    WORKSPACE: "main",
    TOKEN: "t",
  };

  const answers = [];
  for (const { code } of examples(PAGE).filter(({ language }) => language === "sh")) {
    const { stdout } = await promisify(execFile)("sh", ["-c", code.replace("RECORD_ID", answers[1]?.id)], { env });
    answers.push(JSON.parse(stdout));
  }
  const { ignored, ...approved } = JSON.parse(example(PAGE, '"status_word"').replace("RECORD_ID", answers[1].id));
  expect(answers).toEqual([
    // The local runner has no queue to leave a run in.
    onWindmill ? expect.stringMatching(/^[\da-f-]{36}$/) : expect.objectContaining({ status: "approved" }),
    { ...approved, ignored },
    { results: [approved, { error: expect.any(String), field: "inv_num" }], ignored: [] },
    expect.objectContaining({ status: "bound" }),
    approved,
    JSON.parse(example(PAGE, '"field"')),
  ]);
});
