// Yours to edit. It draws this provider's command rows.
import type { ComponentType, ReactNode } from "react";
import { Card, ERROR_COLOUR, Output } from "../runtime/app/index.js";
import { readCommand } from "../text/command.js";

export function CommandRow(props: Record<string, unknown>): ReactNode {
  const view = readCommand(props.row);
  if (!view) {
    const Original = props.Original as ComponentType<typeof props> | undefined;
    return Original ? <Original {...props} /> : null;
  }
  return (
    <Card>
      <div className="flex items-baseline justify-between gap-4 px-3 py-2">
        <code className="line-clamp-4 min-w-0 whitespace-pre-wrap break-words font-mono">
          {view.command}
        </code>
        <span className={`shrink-0 ${view.hasFailed ? ERROR_COLOUR : "text-muted-foreground"}`}>
          {view.outcome}
        </span>
      </div>
      {view.output && <Output text={view.output} />}
    </Card>
  );
}
