// Copied by create-bb-provider, which replaces it. To change it, eject it first.
/** Lines that the spec's own rows take for a handshake, a reply and the end of a turn. */
export interface StubScript {
  start: object[];
  reply?: object;
  /** Without it, the stub ends a turn by exiting. */
  end?: object;
  isPerTurn: boolean;
}

export interface Prompts {
  hello: string;
  silent?: string;
  hang?: string;
  approval?: string;
}

export interface Fixture {
  command?: string;
  commandEnv?: string;
  fakeAgent?: string;
  fakeService?: string;
  /** For a spec that has no fake of its own. */
  stub?: StubScript;
  prompts: Prompts;
}
