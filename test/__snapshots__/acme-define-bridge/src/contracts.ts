// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// bb's build checks the manifest's `provides` against what this module exports.
export { providerHooks } from "@get-bb/plugin-providers/contracts";
