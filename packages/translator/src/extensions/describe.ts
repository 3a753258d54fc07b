import type { TranslateOptions } from "../options.ts";
import type { Extension, ExtensionClass, Support } from "./extension.ts";
import { knownExtensions } from "./registry.ts";
import type { Target } from "./target.ts";

export interface ExtensionDescription {
  readonly name: string;
  readonly aliases: readonly string[];
  readonly class: ExtensionClass;
  /** By the name of each target that was asked about. */
  readonly support: Readonly<Record<string, Support>>;
  readonly summary: string;
}

function supportOn(extension: Extension, target: Target): Support {
  if (extension.class === "ir-only") return "refused";
  if (extension.class === "hint" || extension.class === "metadata") return extension.class;
  return extension.support?.(target) ?? "native";
}

/** Every extension that spv2gen knows, and those that the options add, by name. */
export function describeExtensions(
  targets: readonly Target[] = [],
  options: TranslateOptions = {},
): ExtensionDescription[] {
  const describe = (extension: Extension): ExtensionDescription => ({
    name: extension.name,
    aliases: extension.aliases ?? [],
    class: extension.class ?? "executes",
    support: Object.fromEntries(targets.map((target) => [target.name, supportOn(extension, target)])),
    summary: extension.summary,
  });
  return knownExtensions(options)
    .map(describe)
    .sort((first, second) => (first.name < second.name ? -1 : 1));
}
