/** Installs the peer tools and builds the corpora. A step is skipped if its files are unchanged since it last finished. */
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { peersFolder } from "./tools.ts";

interface Step {
  readonly interpreter: string;
  /** The script, then the files that it reads. */
  readonly files: readonly [string, ...string[]];
  /** The last file that it writes. */
  readonly product: string;
}

const steps: readonly Step[] = [
  { interpreter: "bash", files: ["setup"], product: "grammar" },
  { interpreter: "bash", files: ["setup-driver", "neo-load.c"], product: "bin/neo-load" },
  { interpreter: "bash", files: ["setup-gen9"], product: "bin/ocloc-gen9" },
  { interpreter: "bash", files: ["setup-measure", "measure.c"], product: "bin/measure" },
  { interpreter: process.execPath, files: ["corpus.cjs"], product: "corpus/manifest.tsv" },
  {
    interpreter: "bash",
    files: ["setup-mesa", "anv-compile.c", "anv-submit.h", "fake-xe.c"],
    product: "bin/anv-compile",
  },
  { interpreter: "bash", files: ["setup-lavapipe", "lavapipe-run.c"], product: "bin/lavapipe-run" },
  { interpreter: process.execPath, files: ["corpus-vulkan.cjs"], product: "corpus/vulkan/ggml" },
  { interpreter: "bash", files: ["setup-users"], product: "bin/bazel" },
  { interpreter: "bash", files: ["setup-node"], product: "node-lts/bin/node" },
];

const scriptPath = (name: string): string => fileURLToPath(new URL(`scripts/${name}`, import.meta.url));

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

for (const { interpreter, files, product } of steps) {
  const stampPath = join(peersFolder, "stamps", files[0]);
  const stamp = files
    .reduce((hash, file) => hash.update(readFileSync(scriptPath(file))), createHash("sha256"))
    .digest("hex");
  if (existsSync(join(peersFolder, product)) && existsSync(stampPath) && readFileSync(stampPath, "utf8") === stamp)
    continue;
  if (process.getuid?.() !== 0 || !existsSync("/etc/debian_version"))
    fail("The peers are installed with debootstrap and chroot: run this as root on Debian.");
  const { status } = spawnSync(interpreter, [scriptPath(files[0])], { stdio: "inherit" });
  if (status !== 0) fail(`tools/peers/scripts/${files[0]} failed; running this again resumes there.`);
  mkdirSync(join(peersFolder, "stamps"), { recursive: true });
  writeFileSync(stampPath, stamp);
}
console.log(`The peers and corpora are in ${peersFolder}`);
