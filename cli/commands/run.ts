import { readFile } from "node:fs/promises";
import { parseArgs } from "node:util";
import { InputError, messageOf, revived } from "../../scripts/lib/platform/errors.ts";
import { endOnInterrupt, unlessInterrupted } from "../runner/interrupt.ts";
import { type Args, isRecord } from "../runner/json.ts";
import { killAll } from "../runner/programs.ts";
import { runByName } from "../runner/run.ts";

export async function run(argv: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args: argv,
    allowPositionals: true,
    options: { args: { type: "string" }, resources: { type: "string" }, webhook: { type: "boolean" } },
  });
  const [name, ...others] = positionals;
  if (!name || others.length > 0) throw new InputError("NAME", "give the name of one script or flow");
  const args = readObject("--args", values.args ?? "{}");
  const resources = readObject("--resources", values.resources ? await readText(values.resources) : "{}");

  endOnInterrupt(killAll);
  const { result, error, skipped } = await runByName(name, args, resources, { webhook: values.webhook });
  await unlessInterrupted();
  await print(`${JSON.stringify(result, null, 2)}\n`);
  if (error) throw revived(error);
  if (skipped) console.error(`${name} was skipped`);
}

/** Fails if the result is lost, as on a full disk. */
function print(text: string): Promise<void> {
  return new Promise((written, failed) => {
    process.stdout.on("error", failed).write(text, (error) => (error ? failed(error) : written()));
  });
}

async function readText(file: string): Promise<string> {
  try {
    return new TextDecoder().decode(await readFile(file));
  } catch (error) {
    throw new InputError("--resources", messageOf(error));
  }
}

function readObject(option: string, json: string): Args {
  let value: unknown;
  try {
    value = JSON.parse(json);
  } catch {
    // The parser's own message quotes the text, which may be a secret.
    throw new InputError(option, "is not valid JSON; check its double quotes and commas");
  }
  if (!isRecord(value)) throw new InputError(option, 'must be a JSON object, such as {"name": "value"}');
  return value;
}
