export type { BuiltInReader, Extension } from "./extensions/extension.ts";
export { type ExtensionDescription, describeExtensions } from "./extensions/registry.ts";
export type { TranslateOptions } from "./options.ts";
export { link, translate } from "./translate.ts";
export type { Handler, Handlers, Translated, Translator } from "./translator.ts";
export type { SpirvType } from "./types.ts";
