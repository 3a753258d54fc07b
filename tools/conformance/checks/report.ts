import assert from "node:assert/strict";
import { appendFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { repository } from "../../bundle/bundle.ts";
import { answerOfPage, answerWith } from "../browser/chromium.ts";
import type { Check } from "../check.ts";
import { commandJob, spv2gen } from "../command.ts";

const oddName = "</option></script><b id=x>größe &amp;";

/** Uses the page as a reader would, and leaves what it saw in the document. */
const reader = `<script>
const shown = (selector) => [...document.querySelectorAll(selector)].filter((element) => element.checkVisibility());
const texts = (selector) => shown(selector).map((element) => element.textContent.trim());
const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true }));
const seen = { names: [...chooser.options].map((option) => option.text), strays: document.querySelectorAll("b").length };
click(shown("#input p").find((line) => line.textContent.includes(" fma ")));
seen.linked = texts("p.marked");
shown("[data-title=optimizer] summary")[0].click();
seen.opened = texts("p.marked").length - seen.linked.length;
seen.bars = shown(".pressure rect").length;
click(shown("[data-block]")[0]);
seen.block = texts("p.marked");
chooser.selectedIndex = 1;
chooser.dispatchEvent(new Event("change"));
seen.scrolled = document.querySelector("#input > div").scrollTop;
seen.second = texts("[data-title=genisa] p")[0];
${answerWith("seen")}
</script>`;

interface Seen {
  readonly names: string[];
  readonly strays: number;
  readonly linked: string[];
  readonly opened: number;
  readonly bars: number;
  readonly block: string[];
  readonly scrolled: number;
  readonly second: string;
}

const job = commandJob("in Chromium", async (folder) => {
  const saxpy = await readFile(join(repository, "examples/saxpy.spvasm"), "utf8");
  await writeFile(join(folder, "a.spvasm"), saxpy.replace('"saxpy"', `"${oddName}"`));
  await writeFile(join(folder, "b.spvasm"), saxpy);
  const page = join(folder, "report.html");
  await spv2gen(["a.spvasm", "b.spvasm", "--link", "--device", "bmg", "--report", page], folder);
  await appendFile(page, reader);
  const seen = (await answerOfPage(folder, "report.html")) as Seen;
  assert.deepEqual([seen.names.slice(0, 2), seen.strays, seen.opened, seen.block], [[oddName, "saxpy"], 0, 1, ["b0:"]]);
  assert.match(seen.linked.join("\n"), /OpExtInst.*\n.*llvm\.fma.*\n(.*\n)?mad /);
  assert.match(seen.second, /@saxpy/);
  assert.ok(seen.bars > 0);
  assert.ok(seen.scrolled > 0, "the SPIR-V does not follow the chosen function");
});

export const check: Check = { claim: "the report works in a browser, and names stay text", jobs: () => [job] };
