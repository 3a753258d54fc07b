/** Odd kernel names, through the command and into the driver. */
import assert from "node:assert/strict";
import { readFile, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readZebin } from "@spv2gen/binary/read";
import { assemble } from "@spv2gen/reader";
import { repository } from "../../bundle/bundle.ts";
import { runPeer } from "../../peers/tools.ts";
import type { Check, Job } from "../check.ts";
import { commandJob, spv2gen } from "../command.ts";

const kept = [
  "it's",
  'say "x"',
  "a: b",
  "a #b",
  "- a",
  "[a], {b}",
  "*a &b !c %d @e `f` |>",
  "null",
  "0x10",
  " a ",
  "../../a/b",
  String.raw`C:\a\n`,
  "</script><b>&amp",
  "größe 名 😀",
  "a\u202eb",
  "__proto__",
];
/** No spelling of these reaches the driver unchanged. */
const refused = ["a\nkernels:", "a\tb", "\u001b[2J", `'"`, "a\\", "kernels_misc_info"];

async function writeModule(name: string, folder: string): Promise<void> {
  const saxpy = await readFile(join(repository, "examples/saxpy.spvasm"), "utf8");
  await writeFile(
    join(folder, "k.spv"),
    assemble(saxpy.replace('"saxpy"', () => `"${name.replaceAll(/["\\]/g, "\\$&")}"`)),
  );
}

const drivesTerminal = /(?![\n\t])[\p{Cc}\p{Cf}]/u;

const keptJob = (name: string): Job =>
  commandJob(JSON.stringify(name), async (folder) => {
    await writeModule(name, folder);
    const run = (line: string): Promise<string> => spv2gen(line.split(" "), folder);
    await run("k.spv --device bmg --stats stats.json --report page.html");
    const text = await run("dis k.bin");
    await writeFile(join(folder, "again.asm"), text);
    await run("asm again.asm");
    assert.deepEqual((await readdir(folder)).sort(), [
      "again.asm",
      "again.bin",
      "k.bin",
      "k.spv",
      "page.html",
      "stats.json",
    ]);
    for (const file of ["k.bin", "again.bin"])
      assert.equal(readZebin(await readFile(join(folder, file))).kernels[0]!.name, name);
    assert.ok((await readFile(join(folder, "stats.json"), "utf8")).includes(JSON.stringify(name)));
    assert.doesNotMatch(await readFile(join(folder, "page.html"), "utf8"), /<b>/);
    assert.doesNotMatch(text + (await run("k.spv --device bmg --emit asm")) + (await run("dis k.spv")), drivesTerminal);
    const { ok, stdout, stderr } = await runPeer("neo-load", ["--device", "bmg", "k.bin"], folder);
    assert.ok(ok && stdout.includes(name), `the driver says: ${stdout}${stderr}`);
  });

const refusedJob = (name: string): Job =>
  commandJob(JSON.stringify(name), async (folder) => {
    await writeModule(name, folder);
    await assert.rejects(
      spv2gen(["k.spv", "--device", "bmg"], folder),
      ({ stderr }: { stderr: string }) =>
        /^.*the driver cannot read the name .*\n$/.test(stderr) && !drivesTerminal.test(stderr),
    );
    assert.deepEqual(await readdir(folder), ["k.spv"]);
  });

export const check: Check = {
  claim: "a kernel's name stays text everywhere, and reaches the driver unchanged or is refused",
  jobs: () => [...kept.map(keptJob), ...refused.map(refusedJob)],
};
