// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { ComponentType } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import app from "../src/app.js";
import { DECLARATION } from "../src/declaration.js";
import { commandText } from "../src/text/command.js";
import { occupantsOf } from "./kit/define-bridge/sdk.js";

const occupants = occupantsOf<ComponentType<Record<string, unknown>>>(app);
const Original = () => <p>The usual row</p>;
const draw = (row: unknown): string =>
  renderToStaticMarkup(
    occupants.map(({ component: Row }, key) => <Row key={key} row={row} Original={Original} />),
  );

test("the app claims this provider's command rows", () => {
  const key = `${DECLARATION.id}:command`;
  expect(occupants.map(({ slot }) => slot)).toEqual([
    { name: "timeline.row", kind: "keyed", scope: "thread", key },
  ]);
});

test("a command shows as text, in the row and in its text projection", () => {
  const row = { status: "failed", payload: { command: "cat <script>", exitCode: 3 } };
  expect(draw(row)).toContain("cat &lt;script&gt;");
  expect(commandText(row)).toContain("cat <script>");
});

test.each([[null], [{}], [{ status: "failed", payload: { command: 7 } }]])(
  "%j falls back to Original",
  (row) => {
    expect(draw(row)).toBe("<p>The usual row</p>");
  },
);
