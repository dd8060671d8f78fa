import { type Flow, type Property, readFlow, type Schema, stepsOf } from "../openflow.ts";
import { entryScripts, flows } from "../sources.ts";
import { describeScript, objectSchema } from "./forms.ts";

interface Input {
  property: Property;
  required: boolean;
}

const BINDING = /^(?:JSON\.stringify\()?flow_input\.(\w+)\)?$/;

/**
 * A flow's form. So that help is written once, each input named in `order` takes after the parameter that the first
 * step to use it binds with exactly `flow_input.<name>`, or its JSON.
 * What the flow's own schema says comes on top.
 */
export async function completeSchema(flow: Flow): Promise<Required<Schema>> {
  const { order = [], properties: own = {}, required } = flow.schema ?? {};
  const bound = await boundInputs(flow);
  const properties = Object.fromEntries(order.map((name) => [name, { ...bound.get(name)?.property, ...own[name] }]));
  const needed = (name: string): boolean => Boolean(bound.get(name)?.required) && own[name]?.default === undefined;
  return objectSchema(properties, required ?? order.filter(needed));
}

async function boundInputs(flow: Flow): Promise<Map<string, Input>> {
  const inputs = new Map<string, Input>();
  for (const { value } of stepsOf(flow)) {
    if (!("path" in value)) continue;
    const schema = await schemaAt(value.path);
    for (const [parameter, transform] of Object.entries(value.input_transforms ?? {})) {
      const name = transform.type === "javascript" ? BINDING.exec(transform.expr)?.[1] : undefined;
      const property = schema?.properties[parameter];
      if (!name || !property || inputs.has(name)) continue;
      inputs.set(name, { property, required: schema.required.includes(parameter) });
    }
  }
  return inputs;
}

/** The form of one of fantail's own scripts or flows. */
export async function schemaAt(path: string): Promise<Required<Schema> | undefined> {
  const script = entryScripts().find((source) => source.path === path);
  if (script) return (await describeScript(script)).schema;
  const flow = flows().find((source) => source.path === path);
  return flow && completeSchema(readFlow(flow.file));
}
