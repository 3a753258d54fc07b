export { Quantifier, Trait } from "./encoding.ts";
export * from "./generated/enums.ts";
export { generatorNames } from "./generated/names.ts";
export {
  type OpcodeTable,
  enumerantLayout,
  extInstLayout,
  extInstSetNamed,
  isEnumKind,
  isIgnorableSet,
  isMaskKind,
  opcodeTable,
} from "./layouts.ts";
export {
  type Entries,
  type Entry,
  enumerantName,
  enumerants,
  extInstName,
  extInsts,
  kindName,
  opcodeName,
  opcodes,
} from "./names.ts";
