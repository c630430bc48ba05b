import { createInterface } from "node:readline";
import type { User } from "../../generators/run/trial.js";
import type { Report } from "../../templates/runtime/contract/sink.js";
import type { Dictionary } from "../../templates/runtime/values.js";
import { paint, print, safe } from "./output.js";
import { LiveTimeline } from "./timeline.js";

/** The person at the terminal. With no terminal, nobody can be asked, so everything is denied. */
export class TerminalUser implements User {
  readonly isPresent: boolean = !!process.stdin.isTTY;
  private readonly timeline = new LiveTimeline();
  private readonly output: NodeJS.WriteStream;
  private cancel?: () => void;

  constructor(output: NodeJS.WriteStream = process.stdout) {
    this.output = output;
  }

  see(report: Report): void {
    if (report.kind === "turnEnd") this.cancel?.();
    this.timeline.see(report);
  }

  async answer(payload: Dictionary): Promise<Dictionary> {
    this.timeline.hold();
    try {
      if (payload.kind === "approval") return await this.approve(payload);
      const answers: Dictionary = {};
      for (const question of payload.questions) answers[question.id] = await this.choose(question);
      return { kind: "user_answer", answers };
    } finally {
      this.timeline.release();
    }
  }

  /** Undefined at the end of input, and for Ctrl-C, which is passed on as the signal that it is. */
  readLine(prompt: string): Promise<string | undefined> {
    const reader = createInterface({ input: process.stdin, output: this.output });
    this.cancel = () => reader.close();
    return new Promise<string | undefined>((resolve) => {
      reader.on("SIGINT", () => {
        process.emit("SIGINT");
        reader.close();
      });
      reader.on("close", () => resolve(undefined));
      reader.question(prompt, resolve);
    }).then((line) => {
      if (line === undefined) this.output.write("\n");
      this.cancel = undefined;
      reader.close();
      return line;
    });
  }

  /** The prompts of a conversation: typed, or piped in one to a line. */
  async *prompts(): AsyncGenerator<string> {
    if (!this.isPresent) return yield* createInterface({ input: process.stdin });
    for (let line; (line = await this.readLine(paint("bold", "> "))) !== undefined;) yield line;
  }

  private async approve({ subject, reason }: Dictionary): Promise<Dictionary> {
    const what = subject.command ?? (subject.kind === "file_change" ? "this edit" : subject.tool);
    const question = `Allow ${what}${reason ? ` (${reason})` : ""}?`;
    if (!this.isPresent)
      print(`${paint("yellow", `${question} Denied, as there is no terminal to ask in.`)}\n`);
    const answer = this.isPresent
      ? await this.readLine(paint("yellow", `${question} [y/N] `))
      : undefined;
    return /^y(es)?$/i.test(answer?.trim() ?? "")
      ? { decision: "allow_once", grantedPermissions: null }
      : { decision: "deny" };
  }

  private async choose({ prompt, options = [], multiSelect }: Dictionary): Promise<Dictionary> {
    const listed = options.map(
      ({ label, description }: Dictionary, index: number) =>
        `  ${index + 1}. ${safe(label)}${description ? paint("dim", `  ${description}`) : ""}\n`,
    );
    print(`${paint("yellow", prompt)}\n${listed.join("")}`);
    if (!this.isPresent)
      print(`${paint("yellow", "Denied, as there is no terminal to ask in.")}\n`);
    const invitation =
      options.length === 0
        ? "Your answer"
        : `${multiSelect ? "Numbers" : "A number"}, or your own answer`;
    const text = this.isPresent ? (await this.readLine(`${invitation}: `))?.trim() : undefined;
    if (!text) throw new Error("The user gave no answer.");
    const picked = text.split(/[\s,]+/).map((number) => options[Number(number) - 1]?.value);
    return picked.every(Boolean)
      ? { selected: multiSelect ? picked : picked.slice(0, 1) }
      : { selected: [], freeText: text };
  }
}
