// bb's build checks the manifest's `provides` against what this module exports.
export { providerHooks } from "@get-bb/plugin-providers/contracts";
