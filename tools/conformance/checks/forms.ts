import { readFile } from "node:fs/promises";
import { checkLegality, decode } from "@spv2gen/machine";
import { corpusModules } from "../../peers/corpus.ts";
import { type Compiler, igc, oursOnce } from "../binaries.ts";
import { type Check, Excused, type Outcome } from "../check.ts";
import { scenarios } from "../kernels/check.ts";
import { spirvOf } from "../kernels/scenario.ts";
import { formOf } from "../machine/forms.ts";
import { device } from "../machine/iga.ts";
import { type NamedCode, codesOf } from "../machine/programs.ts";
import { families, provocation } from "../machine/vouched-forms.ts";

interface Use {
  readonly module: string;
  /** The rules that its first use breaks. */
  readonly broken: readonly string[];
  count: number;
}

function modules(): (readonly [name: string, spirv: () => Promise<Uint8Array>])[] {
  return [
    ...corpusModules().map(({ name, path }) => [name, () => readFile(path)] as const),
    ...Object.entries(scenarios).map(([title, { source }]) => [`kernels/${title}`, () => spirvOf(source)] as const),
    ["the provocation", () => spirvOf(provocation)],
  ];
}

/** The `code` and `decoder` checks list the modules that are excused. */
async function codesUnlessExcused(compiler: Compiler, spirv: Uint8Array): Promise<NamedCode[]> {
  try {
    return codesOf(await compiler.binaryOf(spirv));
  } catch (error) {
    if (error instanceof Excused) return [];
    throw error;
  }
}

async function formsUsedBy(compiler: Compiler): Promise<Map<string, Use>> {
  const uses = new Map<string, Use>();
  for (const [module, spirv] of modules()) {
    for (const { code, registerCount } of await codesUnlessExcused(compiler, await spirv()))
      for (const instruction of decode(code, device)) {
        const form = formOf(instruction);
        if (!uses.has(form))
          uses.set(form, { module, broken: checkLegality(instruction, device, registerCount), count: 0 });
        uses.get(form)!.count++;
      }
  }
  return uses;
}

async function compareForms(): Promise<Outcome[]> {
  const ourForms = await formsUsedBy(oursOnce);
  const theirForms = await formsUsedBy(igc);
  return [...ourForms]
    .sort(([first], [second]) => first.localeCompare(second))
    .map(([name, { module, broken, count }]) => {
      if (broken.length > 0) return { name, status: "failed", detail: `in ${module}, ${broken[0]}` };
      if (theirForms.has(name)) return { name, status: "passed" };
      const family = families.find(({ forms }) => forms.test(name));
      if (family) return { name, status: "excused", detail: `${family.name}: ${family.source}` };
      return { name, status: "failed", detail: `nothing vouches for it; ${count} uses, first in ${module}` };
    });
}

/** With `--list`, this prints the forms and messages that we use and IGC never does, each with its source. */
export const check: Check = {
  claim: "IGC uses each form and message that we use, or a source allows it",
  jobs: () => [{ name: "all modules", slow: true, run: compareForms }],
};
