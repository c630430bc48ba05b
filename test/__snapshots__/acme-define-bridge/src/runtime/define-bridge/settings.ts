// Copied by create-bb-provider, which replaces it. To change it, eject it first.
/** Only `bridgeEnv` sees the settings, so those that the spec reads reach the bridge in this. */
export const SETTINGS_VARIABLE = "PROVIDER_PLUGIN_SETTINGS";
