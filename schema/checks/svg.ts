// bb's rules for a declared icon. One that breaks them stops the whole plugin from loading.
import sax from "sax";
import type { Problem } from "../problem.js";

export const MAX_ICON_BYTES: number = 32 * 1024;
const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const FORBIDDEN = /^(script|handler|listener|iframe|foreignobject|image|video|audio|a|style)$/i;

function attributeFault({ name, local, value }: sax.QualifiedAttribute): string | undefined {
  if (/^on/i.test(local)) return `the event handler ${name}`;
  if (name === "xml:base") return "xml:base";
  if (local === "href" && !value.startsWith("#")) return `an ${name} that leaves the file`;
  if (value.includes("\\")) return `a backslash in ${name}`;
  if (/\b(url|src|image|image-set)\((?!\s*["']?#)/i.test(value))
    return `a link in ${name} that leaves the file`;
  if (local === "attributeName" && /^\s*(on|(\w+:)?href)/i.test(value))
    return `an animation of ${value}`;
  return undefined;
}

export function checkSvg(file: string, text: string): Problem[] {
  const problems: Problem[] = [];
  const parser = sax.parser(true, { xmlns: true, position: true });
  const report = (message: string): void =>
    void problems.push({
      severity: "error",
      message,
      file,
      line: parser.line + 1,
      column: parser.column,
    });
  const forbid = (what: string | undefined): void =>
    void (what && report(`bb does not allow ${what} in an icon.`));
  let hasRoot = false;
  parser.ondoctype = () => forbid("a doctype");
  parser.onprocessinginstruction = ({ name }) =>
    forbid(name === "xml" ? undefined : "a processing instruction");
  parser.onopentag = (tag) => {
    const { name, local, uri, attributes } = tag as sax.QualifiedTag;
    if (!hasRoot && local !== "svg") report(`The root element is <${name}>, not <svg>.`);
    else if (!hasRoot && uri !== SVG_NAMESPACE)
      report(`The root element needs xmlns="${SVG_NAMESPACE}".`);
    else if (FORBIDDEN.test(local) || (uri !== SVG_NAMESPACE && uri !== "")) forbid(`<${name}>`);
    hasRoot = true;
    for (const attribute of Object.values(attributes)) forbid(attributeFault(attribute));
  };
  parser.onerror = (error) => {
    throw error;
  };
  try {
    parser.write(text).close();
    if (!hasRoot) report("The file holds no <svg> element.");
  } catch (error) {
    report(`This is not well-formed XML: ${(error as Error).message.split("\n")[0]}.`);
  }
  return problems;
}
