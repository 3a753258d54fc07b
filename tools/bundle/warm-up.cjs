// Compiles the module on standard input, and prints the bundle's code cache, which then holds the functions that a compile
// calls. It runs in plain Node, because V8 takes a cache only from a process with the same flags.
const { devNull } = require("node:os");
const { command, script } = require("../../packages/spv2gen/bin/load.cjs");

void command.main(["-", "--device", "bmg", "-o", devNull]).then((status) => {
  process.exitCode = status;
  process.stdout.write(script.createCachedData());
});
