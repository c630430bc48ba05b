import { expect, test } from "vitest";
import { checkSvg } from "../../schema/checks/svg.js";

const svg = (body) =>
  `<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">${body}</svg>`;

test.each([
  [
    `<?xml version="1.0"?>\n${svg('<use xlink:href="#a" fill="url(#b)"/><!-- <script> -->')}`,
    undefined,
  ],
  ["<svg/>", "needs xmlns"],
  ["<html/>", "not <svg>"],
  ["", "no <svg>"],
  [svg("<g>"), "not well-formed"],
  [`<!DOCTYPE svg>${svg("")}`, "a doctype"],
  [`<?xml-stylesheet href="a.css"?>${svg("")}`, "a processing instruction"],
  [svg("<script/>"), "<script>"],
  [svg("<foreignObject/>"), "<foreignObject>"],
  [svg('<p xmlns="http://www.w3.org/1999/xhtml"/>'), "<p>"],
  [svg('<g onload="x"/>'), "onload"],
  [svg('<use href="https://example.com/a"/>'), "href that leaves"],
  [svg('<g style="fill: url( https://example.com/a )"/>'), "a link in style"],
  [svg('<g fill="u\\72l(a)"/>'), "backslash"],
  [svg('<set attributeName="href"/>'), "animation"],
])("%s", (text, problem) => {
  expect(checkSvg("icon.svg", text).map(({ message }) => message)).toEqual(
    problem ? [expect.stringContaining(problem)] : [],
  );
});
