// Yours to edit. bb draws the heading; this is the body that shows when the row is opened.
import type { ReactNode } from "react";
import { Card, Fields } from "../runtime/app/parts.js";
import type { RowProps } from "../runtime/app/props.js";
import { isRecord } from "../runtime/values.js";
import { receiptItem } from "../schemas.js";

export function ReceiptRow({ payload, Original }: RowProps): ReactNode {
  if (!receiptItem.is(payload)) return <Original />;
  return (
    <Card>
      <Fields values={isRecord(payload) ? payload : { value: payload }} />
    </Card>
  );
}
// Mine.
