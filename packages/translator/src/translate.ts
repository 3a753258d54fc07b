import { type Module, translatedForAttribute } from "@spv2gen/ir";
import type { Module as SpirvModule } from "@spv2gen/reader";
import { type Stage, defineStage } from "@spv2gen/stage";
import { checkExtensionOptions } from "./extensions/registry.ts";
import { Linker } from "./linker.ts";
import type { TranslateOptions } from "./options.ts";

function linkModules(modules: readonly SpirvModule[], options: TranslateOptions): Module {
  checkExtensionOptions(options);
  const linker = new Linker(modules, options);
  const module = linker.link();
  const asked = linker.askedTarget;
  if (asked) for (const { attributes } of module.functions) attributes.set(translatedForAttribute, asked.name);
  return module;
}

/** Translates what a module's entry points reach, or all that it exports if it has no entry point. */
export function translate(options: TranslateOptions = {}): Stage<SpirvModule, Module> {
  return defineStage("translator", (module) => linkModules([module], options));
}

/** As `translate`, for several modules, each of which may import what another exports. */
export function link(options: TranslateOptions = {}): Stage<readonly SpirvModule[], Module> {
  return defineStage("translator", (modules) => linkModules(modules, options));
}
