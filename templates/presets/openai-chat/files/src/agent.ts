// Yours to edit. The client is in src/chat, which each `generate` brings up to date.
export { chatAgent as agent } from "./chat/agent.js";
