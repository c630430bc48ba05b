// Stands in for an agent that has no fake: it answers with lines made from the spec's own rows.
const { start, reply, end, isPerTurn } = JSON.parse(process.env.STUB_SCRIPT);
const print = (line) => line && console.log(JSON.stringify(line));

function hear(text) {
  const [, prompt] = /stub-(hello|silent|hang)/.exec(text) ?? [];
  if (prompt === "hang") setTimeout(() => {}, 60_000);
  if (!prompt || prompt === "hang") return;
  if (prompt === "hello") print(reply);
  print(end);
  if (isPerTurn || !end) process.stdin.destroy();
}

start.forEach(print);
process.stdin.setEncoding("utf8").on("data", hear);
hear(process.argv.slice(2).join(" "));
