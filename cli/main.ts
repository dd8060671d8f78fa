import { errorName, messageOf } from "../scripts/lib/platform/errors.ts";

interface Command {
  usage: string;
  help: string;
  /** Loaded on demand, so that each command pays only for its own imports. */
  run(argv: string[]): Promise<void>;
}

const COMMANDS: Record<string, Command> = {
  run: {
    usage: "run NAME [--args JSON] [--resources FILE] [--webhook]",
    help: "Run one script or flow on this machine, with no Windmill",
    run: async (argv) => (await import("./runner/bundle.ts")).loadBundle().run(argv),
  },
  sensor: {
    usage: "sensor SCRIPT|YAML [--retry-exit-code N] [--flow PATH]",
    help: "Make a sensor's flow from your own Bash, Python or TypeScript script",
    run: async (argv) => (await import("./commands/sensor.ts")).sensor(argv),
  },
  install: {
    usage: "install [--only invoices|sensors|both]",
    help: "Add fantail to the workspace repo in this folder, or upgrade it there",
    run: async (argv) => (await import("./commands/install.ts")).install(argv),
  },
  schedules: {
    usage: "schedules [--workspace NAME and wmill's other options]",
    help: "Create the schedules that the workspace lacks, switched off",
    run: async (argv) => (await import("./commands/schedules.ts")).schedules(argv),
  },
  build: {
    usage: "build [--lock] [--check] [--only invoices|sensors|both]",
    help: "In a clone: lay out f/fantail, after renewing the scripts' lock or checking the forms and lock",
    run: async (argv) => (await import("./commands/build.ts")).build(argv),
  },
  demo: {
    usage: "demo",
    help: "Show the flows at work on made-up records and stand-in servers",
    run: async () => (await import("./demo/main.ts")).demo(),
  },
};

function usage(): string {
  return Object.values(COMMANDS)
    .map((command) => `fantail ${command.usage}\n    ${command.help}`)
    .join("\n");
}

async function main([name = "--help", ...argv]: string[]): Promise<void> {
  if ([name, ...argv].some((word) => word === "--help" || word === "-h")) return console.log(usage());
  const command = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!command) throw new Error(`There is no command "${name}". The commands are:\n${usage()}`);
  await command.run(argv);
}

process.on("disconnect", () => process.kill(process.pid, "SIGTERM"));

try {
  await main(process.argv.slice(2));
} catch (error) {
  console.error(`${errorName(error)}: ${messageOf(error)}`);
  process.exitCode = 1;
}
// As in a Windmill job, a socket or timer that a script left open does not keep the process alive.
process.exit();
