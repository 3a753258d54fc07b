import { checkLegality, decode } from "@spv2gen/machine";
import { corpusModules } from "../../peers/corpus.ts";
import { type Compiler, binaryOfFile, igc, ours } from "../binaries.ts";
import type { Check, Outcome } from "../check.ts";
import { formOf } from "../machine/forms.ts";
import { device } from "../machine/iga.ts";
import { codesOf, mayWait } from "../machine/programs.ts";

interface Use {
  readonly module: string;
  /** The rules that its first use breaks. */
  readonly broken: readonly string[];
  count: number;
}

async function formsUsedBy(compiler: Compiler): Promise<Map<string, Use>> {
  const uses = new Map<string, Use>();
  for (const module of corpusModules()) {
    const binary = await binaryOfFile(compiler, module.path).catch((error: unknown) => {
      if (!mayWait(error, module)) throw error;
    });
    for (const { code, registerCount } of binary ? codesOf(binary) : [])
      for (const instruction of decode(code, device)) {
        const form = formOf(instruction);
        if (!uses.has(form))
          uses.set(form, { module: module.name, broken: checkLegality(instruction, device, registerCount), count: 0 });
        uses.get(form)!.count++;
      }
  }
  return uses;
}

async function compareForms(): Promise<Outcome[]> {
  const ourForms = await formsUsedBy(ours);
  const theirForms = await formsUsedBy(igc);
  return [...ourForms]
    .sort(([first], [second]) => first.localeCompare(second))
    .map(([name, { module, broken, count }]) => {
      if (broken.length > 0) return { name, status: "failed", detail: `in ${module}, ${broken[0]}` };
      if (theirForms.has(name)) return { name, status: "passed" };
      return {
        name,
        status: "excused",
        detail: `only the legality rules vouch for it; ${count} uses, first in ${module}`,
      };
    });
}

/** With `--list`, this prints the forms and messages that we use and IGC never does. */
export const check: Check = {
  claim: "IGC uses each instruction form and message that we use",
  jobs: () => [{ name: "both corpora", slow: true, run: compareForms }],
};
