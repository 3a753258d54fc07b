/** Which extensions there are, and which of them a module may use. */
import { CompileError, type Diagnostic, refuse } from "@spv2gen/stage";
import type { TranslateOptions } from "../options.ts";
import type { Unit } from "../unit.ts";
import { builtInExtensions } from "./built-in.ts";
import type { Extension } from "./extension.ts";
import { promotedFamily } from "./promoted.ts";
import { vulkanExtensions } from "../shaders/core-extensions.ts";

const everyName = "all";
/** The numbers below this are the core's. */
export const firstExtensionNumber = 4096;

const namesOf = ({ name, aliases = [] }: Extension): readonly string[] => [name, ...aliases];

/** The built-in extensions and then the caller's, which take the place of their namesakes. */
export function knownExtensions({ extraExtensions = [] }: TranslateOptions): Extension[] {
  const builtIn: Extension[] = builtInExtensions();
  if (extraExtensions.length === 0) return builtIn;
  return [...builtIn.filter(({ name }) => !extraExtensions.some((extra) => extra.name === name)), ...extraExtensions];
}

export const findExtension = (known: readonly Extension[], name: string): Extension | undefined =>
  known.findLast((extension) => extension.name === name || extension.aliases?.includes(name));

export function checkExtensionOptions(options: TranslateOptions): void {
  for (const entry of options.extensions ?? []) {
    const name = entry.slice(1);
    if (!/^[+-]/.test(entry)) refuse("invalid", `the extension option "${entry}" must start with + or -`);
    if (
      name !== everyName &&
      findExtension(knownExtensions(options), name) === undefined &&
      !vulkanExtensions.includes(name)
    )
      refuse("invalid", `the extension option "${entry}" names no known extension`);
  }
}

/** `names` are those of one extension. */
export function isForbidden(names: readonly string[], { extensions }: TranslateOptions): boolean {
  const rule = extensions?.findLast((entry) => entry.slice(1) === everyName || names.includes(entry.slice(1)));
  return rule?.startsWith("-") === true;
}

function objectionTo(name: string, extension: Extension | undefined, options: TranslateOptions): string | undefined {
  if (extension === undefined && !vulkanExtensions.includes(name)) return "is unknown";
  return isForbidden(extension ? namesOf(extension) : [name], options)
    ? "is forbidden by the extension options"
    : undefined;
}

/** In the registry's order. Refuses the module, naming each once, if it declares any that cannot be used. */
export function declaredExtensions(unit: Unit): Extension[] {
  const { options } = unit.linker;
  const { extensions, capabilities } = unit.spirv;
  const isPlain =
    options.extraExtensions === undefined &&
    [...extensions.keys()].every((name) => findExtension(promotedFamily, name)) &&
    [...capabilities.keys()].every((capability: number) => capability < firstExtensionNumber);
  const known: readonly Extension[] = isPlain ? promotedFamily : knownExtensions(options);
  const declared = new Set<Extension | undefined>();
  const diagnostics: Diagnostic[] = [];
  for (const [name, word] of extensions) {
    const extension = findExtension(known, name);
    const objection = objectionTo(name, extension, options);
    declared.add(extension);
    if (objection !== undefined)
      diagnostics.push({
        code: "unsupported",
        message: unit.describe(`the extension ${name} ${objection}`),
        position: { word, instruction: "OpExtension" },
      });
  }
  if (diagnostics.length > 0) throw new CompileError(diagnostics);
  return known.filter(
    (extension) => declared.has(extension) || extension.coreCapabilities?.some((each) => capabilities.has(each)),
  );
}
