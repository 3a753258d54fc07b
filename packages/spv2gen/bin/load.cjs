// Loads the bundle with the V8 code cache that was saved beside it, which spares a start most of its parsing and
// compiling. CommonJS, because Node has no such cache for modules, and their loader alone costs milliseconds.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const folder = join(__dirname, "../bundle");
const filename = join(folder, "spv2gen.cjs");
const cachePath = join(folder, "spv2gen.cache");
if (!existsSync(filename)) {
  console.error('spv2gen: the command is not built; run "npm ci" or "npm run bundle" in the repository');
  process.exit(70);
}

// V8 ignores a cache that another version of it wrote.
const cachedData = existsSync(cachePath) ? readFileSync(cachePath) : undefined;
const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
const bundle = { exports: {} };
script.runInThisContext()(bundle, require, folder);

module.exports = { command: bundle.exports, script };
