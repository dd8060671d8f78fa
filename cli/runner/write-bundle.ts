// Writes the `run` command, with fantail's scripts and flows, as bytecode into the folder that it is given.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { readFlow } from "../openflow.ts";
import { parametersOf } from "../signature.ts";
import { entryScripts, flows, PACKAGE_ROOT } from "../sources.ts";

declare const Bun: { build(options: object): Promise<unknown> };

const [outdir = ""] = process.argv.slice(2);
const json = JSON.stringify;
const lines = [
  `export { run } from ${json(join(PACKAGE_ROOT, "cli", "commands", "run.ts"))};`,
  `import { bundled } from ${json(join(PACKAGE_ROOT, "cli", "runner", "bundled.ts"))};`,
  ...flows().map(({ file }) => `bundled.flows[${json(file)}] = ${json(readFlow(file))};`),
  ...entryScripts().flatMap(({ file }) => {
    const parameters = { main: parametersOf(file, "main"), preprocessor: parametersOf(file, "preprocessor") };
    return [
      `bundled.scripts[${json(file)}] = () => import(${json(file)});`,
      `bundled.parameters[${json(file)}] = ${json(parameters)};`,
    ];
  }),
];
const entry = join(outdir, "run.ts");
writeFileSync(entry, lines.join("\n"));
await Bun.build({ entrypoints: [entry], outdir, target: "bun", format: "cjs", bytecode: true });
