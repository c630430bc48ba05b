// Yours to edit. When provider.yaml names a new hook, it is added at the end of this file.
import { errorOf, request } from "./api.js";
import type { Hooks } from "./hook-types.js";
import { shorten } from "./runtime/values.js";

export const listModels: Hooks["listModels"] = async ({ env }) => {
  const response = await request(env, "/models", { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Error((await errorOf(response)).message);
  const { data } = (await response.json()) as { data: { id: string }[] };
  return data.map(({ id }) => id).sort();
};

export const onMine: Hooks["onMine"] = ({ event, say }) => say.title(shorten(event.text, 20));
