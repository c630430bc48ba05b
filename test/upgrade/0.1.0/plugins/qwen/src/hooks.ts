// Yours to edit. When provider.yaml names a new hook, it is added at the end of this file.
import type { Hooks } from "./hook-types.js";
import { shorten } from "./runtime/values.js";

export const onMine: Hooks["onMine"] = ({ event, say }) => say.title(shorten(event.text, 20));
