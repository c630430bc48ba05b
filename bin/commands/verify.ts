import type { Check, Verification } from "../../generators/verify/report.js";
import { verify } from "../../generators/verify/verify.js";
import { inputError } from "../../schema/problem.js";
import { note, paint, plural, print, printError, printJson, safe } from "../terminal/output.js";
import { TerminalUser } from "../terminal/user.js";
import type { Arguments } from "../usage.js";
import { refresh } from "./generate.js";

const COLOURS = { pass: "green", fail: "red", skip: "yellow" } as const;
const SIGNALS = { SIGINT: 130, SIGTERM: 143, SIGHUP: 129 };

export async function run({
  positionals: [folder = "."],
  options: { yes, json, ...options },
}: Arguments<"verify">): Promise<number> {
  await refresh(folder);
  const controller = new AbortController();
  for (const [name, code] of Object.entries(SIGNALS))
    process.on(name, () => controller.abort(code));
  let done = 0;
  const onCheck = ({ name, status }: Check, total: number): void => {
    note(`[${++done}/${total}] ${name}: ${status}`);
  };
  const confirm = yes ? async (): Promise<void> => {} : askToSpend;
  try {
    const result = await verify(folder, {
      ...options,
      confirm,
      onCheck,
      signal: controller.signal,
    });
    if (json) printJson(result);
    else show(result);
    return result.ok ? 0 : 1;
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    note("Stopped. Nothing is left behind.");
    return controller.signal.reason;
  }
}

async function askToSpend(conversations: number): Promise<void> {
  const cost = `This holds ${plural(conversations, "short conversation")} with your signed-in agent, which spends tokens`;
  const user = new TerminalUser(process.stderr);
  if (!user.isPresent)
    throw inputError(`${cost}.`, { hint: "Add --yes to go on, or --scripted to spend none." });
  printError(`${cost}.\nIt runs harmless commands in throwaway folders, also with full access.\n`);
  if (!/^y(es)?$/i.test((await user.readLine("Go on? [y/N] "))?.trim() ?? ""))
    throw inputError("Nothing was verified.", { hint: "--scripted spends no tokens." });
}

function show({ checks, recorded }: Verification): void {
  const width = Math.max(...checks.map(({ name }) => name.length));
  print("\n");
  for (const { name, status, expected, seen, file, line, reason } of checks) {
    print(
      `${paint(COLOURS[status], status)}  ${reason ? `${name.padEnd(width)}  ${paint("dim", reason)}` : name}\n`,
    );
    if (status === "fail")
      print(
        safe(
          `      expected: ${expected}\n      seen:     ${seen?.replaceAll("\n", " ")}\n      look at:  ${file}:${line}\n`,
        ),
      );
  }
  const count = (status: string): number =>
    checks.filter((check) => check.status === status).length;
  print(`\n${count("pass")} passed, ${count("fail")} failed, ${count("skip")} skipped.\n`);
  if (recorded.length > 0)
    print(`Saved ${plural(recorded.length, "transcript")}, which npm test now replays.\n`);
}
