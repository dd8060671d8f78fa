// Many checks in one Bun process, for cases that need Bun's clients but not a flow of their own.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { promisify } from "node:util";
import { bunPath } from "../../bin/bun.js";
import { PACKAGE_ROOT } from "../../cli/sources.ts";

/** Gives "ready: ...", "not yet: ..." or "SetupError: ..." for each question. Its `connection` is the resource itself. */
export async function checkAll(source: string, name: string, questions: object[], limit = 20): Promise<string[]> {
  const windmill = createServer((request, response) => {
    const { connection } = questions[request.url.split("/").at(-1)];
    response.setHeader("content-type", "application/json").end(JSON.stringify(connection));
  });
  await once(windmill.listen(0, "127.0.0.1"), "listening");
  const lib = (file) => JSON.stringify(join(PACKAGE_ROOT, "scripts/lib", file));
  const code = `
    import { ${name} as check } from ${lib(`sources/${source}/check.ts`)};
    import { mask } from ${lib("platform/secrets.ts")};
    import { timeOf } from ${lib("platform/time.ts")};
    const circumstances = { time: timeOf("2024-06-17", "UTC"), limit: ${limit} };
    for (const [index, question] of ${JSON.stringify(questions)}.entries()) {
      const line = await check({ ...question, connection: "f/" + index }, circumstances).then(
        ({ ready, saw, not_for }) => (ready ? "ready: " : "not yet: ") + saw + (not_for ? ", for " + not_for + " s" : ""),
        ({ name, message }) => name + ": " + mask(message),
      );
      console.log(line.replaceAll("\\n", " "));
    }`;
  const env = { PATH: process.env.PATH, BASE_URL: `http://127.0.0.1:${windmill.address().port}` };
  const { stdout } = await promisify(execFile)(bunPath(), ["-e", code], { env }).finally(() => windmill.close());
  return stdout.trim().split("\n");
}

/** Each row is a question and a pattern for its answer. Gives the rows that were answered otherwise. */
export async function wrongAnswers(source: string, name: string, rows, limit?: number) {
  const questions = rows.map(([question]) => question);
  const answers = await checkAll(source, name, questions, limit);
  return rows.flatMap(([, pattern], index) =>
    pattern.test(answers[index]) ? [] : `${index} ${pattern}: ${answers[index]}`,
  );
}
