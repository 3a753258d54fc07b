export { type ExtensionDescription, describeExtensions } from "./extensions/describe.ts";
export type {
  BuiltInReader,
  Extension,
  ExtensionClass,
  Hooks,
  Interceptor,
  Interceptors,
  Support,
} from "./extensions/extension.ts";
export type { Target } from "./extensions/target.ts";
export { type FloatFreedom, floatFreedoms } from "./fast-math.ts";
export type { TranslateOptions } from "./options.ts";
export { link, translate } from "./translate.ts";
export type { Handler, Handlers, Translated, Translator } from "./translator.ts";
export type { SpirvType } from "./types.ts";
export type { Unit } from "./unit.ts";
