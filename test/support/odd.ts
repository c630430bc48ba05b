import { specWith } from "./plugins.js";

/** Text that would break out of any string, comment or template that took it unescaped. */
export const ODD = "a\"b'c`d${process.exit(3)}*/{{x}}</script>\\\u2028$&";
const schema = {
  type: "object",
  description: ODD,
  properties: { type: { const: ODD }, [ODD]: { enum: [ODD], description: ODD } },
};
export const ODD_SPEC = specWith({
  provider: {
    name: ODD,
    description: ODD,
    models: [{ id: ODD, label: ODD }],
    bridgeOptions: { [ODD]: ODD },
  },
  settings: { "odd-key": { type: "select", label: ODD, options: [ODD], default: ODD, env: "ODD" } },
  agent: { args: [ODD], env: { ODD: ODD }, send: { prompt: { [ODD]: "=prompt.text" } } },
  events: { odd: schema, "0-dd": schema, "0_dd": schema },
  tools: { [ODD]: { command: ODD, presentation: { title: ODD } } },
  extensions: { "1st": { item: schema } },
  renderers: ["1st", "command"],
  bbTools: { odd: { description: ODD, parameters: schema, result: ODD } },
  dialect: [
    { when: { type: ODD, [ODD.replaceAll(".", "")]: ODD }, message: { whole: ODD } },
    { when: { type: "done" }, end: "completed" },
  ],
});
