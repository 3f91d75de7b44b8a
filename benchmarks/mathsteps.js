// Reads one problem a line, and writes the last state of each.
const mathsteps = require("mathsteps");

for (const problem of require("fs").readFileSync(process.argv[2], "utf8").trim().split("\n")) {
  let last = problem;
  try {
    last = mathsteps.simplifyExpression(problem).at(-1)?.newNode.toString() ?? problem;
  } catch {
    // It throws on some problems, which then count as unfinished.
  }
  console.log(last);
}
