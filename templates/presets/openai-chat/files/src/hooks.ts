// Yours to edit. When provider.yaml names a new hook, it is added at the end of this file.
import { modelIds } from "./chat/service.js";
import type { Hooks } from "./hook-types.js";

export const listModels: Hooks["listModels"] = ({ env }) => modelIds(env);
