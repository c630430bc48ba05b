// Copied by create-bb-provider, which replaces it. To change it, eject it first.
import type { ComponentType } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import app from "../src/app.js";
import { PLUGIN_ID } from "../src/declaration.js";
import type { RowProps } from "../src/runtime/app/props.js";
import { renderersOf } from "./kit/sdk.js";

const Original = () => <p>The usual body</p>;
const renderers = renderersOf<ComponentType<RowProps>>(app);

test("each renderer claims a kind that bb lets this plugin draw, once", () => {
  const kinds = renderers.map(({ kind }) => kind);
  expect(kinds.filter((kind) => kind !== "tool" && !kind.startsWith(`${PLUGIN_ID}/`))).toEqual([]);
  expect(kinds).toEqual([...new Set(kinds)]);
});

describe.each(renderers)("the $kind renderer", ({ component: Row }) => {
  const draw = (payload: unknown): string =>
    renderToStaticMarkup(
      <Row
        row={{ toolName: "a_tool", status: "completed" }}
        payload={payload}
        Original={Original}
      />,
    );

  test.each([[null], [7], ["text"], [[]], [{}], [{ arguments: 1, output: {} }]])(
    "draws something for %j",
    (payload) => {
      expect(draw(payload)).not.toBe("");
    },
  );

  test("keeps a payload's text as text", () => {
    const markup = "<script>alert(1)</script>";
    expect(draw({ arguments: { markup }, output: markup })).not.toContain(markup);
  });
});
