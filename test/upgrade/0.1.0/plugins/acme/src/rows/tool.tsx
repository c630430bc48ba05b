// Yours to edit. bb gives this every generic tool row of the provider: branch on `row.toolName`.
import type { ReactNode } from "react";
import { Card, Fields, Note, Output } from "../runtime/app/parts.js";
import type { RowProps } from "../runtime/app/props.js";
import { isRecord } from "../runtime/values.js";

export function ToolRow({ row, payload, Original }: RowProps): ReactNode {
  if (!isRecord(payload) || typeof payload.output !== "string") return <Original />;
  return (
    <Card>
      {isRecord(payload.arguments) && <Fields values={payload.arguments} />}
      {payload.output ? (
        <Output text={payload.output} isError={row.status === "error"} />
      ) : (
        <Note>{row.status === "pending" ? "Running…" : "No output"}</Note>
      )}
    </Card>
  );
}
// Mine.
