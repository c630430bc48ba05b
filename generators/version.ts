// The build sets both.
declare const BUILD_VERSION: string;
declare const BUILD_FINGERPRINT: string;

export const VERSION: string = BUILD_VERSION;

/** With a hash of the sources, because installs from git differ without the version changing. */
export const GENERATOR: string = `${BUILD_VERSION}+${BUILD_FINGERPRINT}`;
