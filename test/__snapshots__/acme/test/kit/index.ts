// Copied by create-bb-provider, which replaces it. To change it, eject it first.
// All that your tests import. These names stay from one release to the next.
export { Chat } from "./chat.js";
export { permissionOptions, textInput } from "./host/client.js";
export { checkRecording } from "./recorded.js";
export { Sandbox } from "./sandbox.js";
export { startServer } from "./server.js";
