import { CompileError, type Diagnostic, refuse } from "@spv2gen/stage";
import type { TranslateOptions } from "../options.ts";
import type { Unit } from "../unit.ts";
import { expectAssumeFamily } from "./expect-assume.ts";
import type { Extension } from "./extension.ts";
import { optnoneFamily } from "./optnone.ts";
import { plannedExtensions } from "./planned.ts";
import { promotedFamily } from "./promoted.ts";

const builtInExtensions: readonly Extension[] = [...expectAssumeFamily, ...optnoneFamily, ...promotedFamily];

const everyName = "all";

function find(name: string, { extraExtensions = [] }: TranslateOptions): Extension | undefined {
  const isNamed = (extension: Extension): boolean => extension.name === name;
  return extraExtensions.find(isNamed) ?? builtInExtensions.find(isNamed);
}

export function checkExtensionOptions(options: TranslateOptions): void {
  for (const entry of options.extensions ?? []) {
    const name = entry.slice(1);
    if (!/^[+-]/.test(entry)) refuse("invalid", `the extension option "${entry}" must start with + or -`);
    if (name !== everyName && find(name, options) === undefined && !plannedExtensions.includes(name))
      refuse("invalid", `the extension option "${entry}" names no known extension`);
  }
}

function objectionTo(name: string, options: TranslateOptions): string | undefined {
  const rule = options.extensions?.findLast((entry) => entry.slice(1) === name || entry.slice(1) === everyName);
  if (find(name, options) === undefined && !plannedExtensions.includes(name)) return "is unknown";
  if (rule?.startsWith("-")) return "is forbidden by the extension options";
  return find(name, options) === undefined ? "is not implemented yet" : undefined;
}

/** Refuses the module, naming each once, if it declares any that cannot be used. */
export function declaredExtensions(unit: Unit): Extension[] {
  const { options } = unit.linker;
  const diagnostics: Diagnostic[] = [];
  for (const [name, word] of unit.spirv.extensions) {
    const objection = objectionTo(name, options);
    if (objection !== undefined)
      diagnostics.push({
        code: "unsupported",
        message: unit.describe(`the extension ${name} ${objection}`),
        position: { word, instruction: "OpExtension" },
      });
  }
  if (diagnostics.length > 0) throw new CompileError(diagnostics);
  return [...unit.spirv.extensions.keys()].map((name) => find(name, options)!);
}

export interface ExtensionDescription {
  readonly name: string;
  readonly status: "implemented" | "partial" | "not implemented";
  readonly summary: string;
}

/** Every extension that spv2gen knows, by name. */
export function describeExtensions(): ExtensionDescription[] {
  const rows: ExtensionDescription[] = [
    ...builtInExtensions.map(({ name, summary, isPartial }) => ({
      name,
      status: isPartial ? ("partial" as const) : ("implemented" as const),
      summary,
    })),
    ...plannedExtensions.map((name) => ({
      name,
      status: "not implemented" as const,
      summary: "A module that declares it is refused.",
    })),
  ];
  return rows.sort((first, second) => (first.name < second.name ? -1 : 1));
}
