import Handlebars from "handlebars";

/** A template as a module, so that neither the compiler nor the parser is needed at run time. */
export function precompile(source: string): string {
  const knownHelpers = { ts: true, yaml: true, md: true, code: true };
  const options = { noEscape: true, knownHelpers, knownHelpersOnly: true };
  return `export default ${Handlebars.precompile(source.replaceAll("\r\n", "\n"), options)};`;
}
