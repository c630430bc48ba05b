// What acme's agent prints in one turn, for each load.
const DONE = { type: "done", usage: { input: 1, output: 1 } };
const times = (count, linesOf) =>
  Array.from({ length: count }, (_, index) => linesOf(index)).flat();
const command = (id) => ({ type: "command", id, command: `npm test -- ${id}.test.ts` });
const output = (id, index) => ({ type: "output", id, text: `line ${index} of the output\n` });
const exit = (id) => ({ type: "exit", id, code: 0 });

/** In each 200 lines: 150 pieces of text, then a command with 48 pieces of output. */
export const text = (count = 500_000) => [
  ...times(count, (index) => {
    const [id, at] = [`call-${Math.floor(index / 200)}`, index % 200];
    if (at < 150) return { type: "text", text: `word ${index} ` };
    return at === 150 ? command(id) : at < 199 ? output(id, index) : exit(id);
  }),
  DONE,
];

export const CALLS = {
  "40,000 finished tool calls": (factor) => [
    ...times(40_000 * factor, (index) => ({
      type: "tool",
      id: `call-${index}`,
      name: ["read_file", "grep", "list_dir"][index % 3],
      input: { path: `src/module-${index}/index.ts`, limit: 200 },
      output: `export const value = ${index};\nexport default value;\n`,
    })),
    DONE,
  ],
  "20,000 approved commands with output": (factor) => [
    ...times(20_000 * factor, (index) => {
      const id = `call-${index}`;
      return [command(id), output(id, index), output(id, index + 1), exit(id)];
    }),
    DONE,
  ],
  "160,000 lines of output from 8 commands, interleaved": (factor) => [
    ...times(8, (index) => command(`call-${index}`)),
    ...times(160_000 * factor, (index) => output(`call-${index % 8}`, index)),
    ...times(8, (index) => exit(`call-${index}`)),
    DONE,
  ],
};
