// Loads the bundle with the V8 code cache that was saved beside it, which spares a start most of its parsing and
// compiling. CommonJS, because Node has no such cache for modules, and their loader alone costs milliseconds.
const { existsSync, readFileSync } = require("node:fs");
const { join } = require("node:path");
const { Script } = require("node:vm");

const folder = join(__dirname, "../bundle");
const main = "./spv2gen.cjs";
const cachePath = join(folder, "spv2gen.cache");
if (!existsSync(join(folder, main))) {
  console.error('spv2gen: the command is not built; run "npm ci" or "npm run bundle" in the repository');
  process.exit(70);
}

/** By the name that the bundle's files have for one another. */
const loaded = new Map();

function load(name, cachedData) {
  const filename = join(folder, name);
  const script = new Script(readFileSync(filename, "latin1"), { filename, cachedData });
  const file = { exports: {}, script };
  loaded.set(name, file);
  script.runInThisContext()(file, file.exports, requireFromBundle, folder);
  return file;
}

function requireFromBundle(name) {
  return name.startsWith("./") ? (loaded.get(name) ?? load(name)).exports : require(name);
}

// V8 ignores a cache that another version of it wrote.
const { exports: command, script } = load(main, existsSync(cachePath) ? readFileSync(cachePath) : undefined);

module.exports = { command, script };
