// How the hand-written bridges that check their agent's lines do it.
import { z } from "zod";

const [id, text] = [z.string(), z.string()];
const line = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text }),
  z.object({ type: z.literal("command"), id, command: text }),
  z.object({ type: z.literal("output"), id, text }),
  z.object({ type: z.literal("exit"), id, code: z.number().int() }),
  z.object({ type: z.literal("done"), usage: z.object({ input: z.number(), output: z.number() }) }),
]);

export const parseLine = (raw) => line.parse(JSON.parse(raw));
