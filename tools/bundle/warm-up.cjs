// Compiles the examples, and prints the bundle's code cache, which then holds the functions that a compile calls.
// It runs in plain Node, because V8 takes a cache only from a process with the same flags.
const { readdirSync } = require("node:fs");
const { devNull } = require("node:os");
const { join } = require("node:path");
const { command, script } = require("../../packages/spv2gen/bin/load.cjs");

async function warmUp() {
  const folder = join(__dirname, "../../examples");
  for (const name of readdirSync(folder).filter((file) => file.endsWith(".spvasm")))
    await command.main([join(folder, name), "--device", "bmg", "-o", devNull]);
  process.stdout.write(script.createCachedData());
}

void warmUp();
