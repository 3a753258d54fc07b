/** Finds what a module takes from an extension that it does not declare. The grammar says which extension has what. */
import { Decoration, type Entry, OperandKind, type SpvOp, enumerants, opcodeName, opcodes } from "@spv2gen/headers";
import { CompileError, type Diagnostic } from "@spv2gen/stage";
import type { Unit } from "../unit.ts";
import { findExtension, firstExtensionNumber, knownExtensions } from "./registry.ts";

const noWrapExtension = "SPV_KHR_no_integer_wrap_decoration";
const noWrapVersion = 14;
const nonSemanticExtension = "SPV_KHR_non_semantic_info";
const nonSemanticVersion = 16;

/** As `Entry.version` counts. */
const versionOf = ({ spirv }: Unit): number => (spirv.version >> 16) * 10 + ((spirv.version >> 8) & 0xff);

/** The extensions of which one is needed; none if the module's version has it in the core. */
function extensionsFor(unit: Unit, entry: Entry): readonly string[] {
  const version = versionOf(unit);
  const isCore = (each: Entry): boolean => each.version !== 0 && each.version <= version;
  if (isCore(entry)) return [];
  const enablers = entry.capabilities.map((each) => enumerants(OperandKind.Capability).byValue.get(each)!);
  if (entry.extensions.length === 0 && enablers.some(isCore)) return [];
  return [...entry.extensions, ...enablers.flatMap((each) => (isCore(each) ? [] : each.extensions))];
}

function undeclaredAmong(unit: Unit, names: readonly string[]): string | undefined {
  const declared = [...unit.spirv.extensions.keys()];
  if (names.length === 0 || names.some((name) => declared.includes(name))) return undefined;
  const known = knownExtensions(unit.linker.options);
  const candidates = names.flatMap((name) => findExtension(known, name) ?? []);
  return declared.some((name) => candidates.includes(findExtension(known, name)!))
    ? undefined
    : (candidates[0]?.name ?? names[0]);
}

const complaint = (what: string, name: string): string =>
  `${what} needs the extension ${name}, which the module does not declare`;

/** Why an instruction or a type has no handler. */
export function whyUnhandled(unit: Unit, opcode: SpvOp): Pick<Diagnostic, "code" | "message"> {
  const name = undeclaredAmong(unit, extensionsFor(unit, opcodes().byValue.get(opcode)!));
  return name === undefined
    ? { code: "unsupported", message: `${opcodeName(opcode)} is not supported in ${unit.programKind}` }
    : { code: "invalid", message: complaint(opcodeName(opcode), name) };
}

/** Refuses a module for its capabilities, decorations, execution modes and imports, naming each extension once. */
export function checkDeclared(unit: Unit): void {
  const { spirv } = unit;
  const diagnostics = new Map<string, Diagnostic>();
  const need = (what: string, names: readonly string[], at: number): void => {
    const name = undeclaredAmong(unit, names);
    if (name === undefined || names.some((each) => diagnostics.has(each)) || diagnostics.has(name)) return;
    const message = unit.describe(complaint(what, name));
    diagnostics.set(name, { code: "invalid", message, position: spirv.position(at) });
  };
  const seen = new Set<Entry>();
  const use = (kind: OperandKind, title: string, value: number, at: number): void => {
    // A module with only the core's numbers never unpacks the grammar's names.
    const entry = value < firstExtensionNumber ? undefined : enumerants(kind).byValue.get(value);
    if (entry === undefined || seen.has(entry)) return;
    seen.add(entry);
    // What a capability implies does not enable it.
    const own = kind === OperandKind.Capability ? { ...entry, capabilities: [] } : entry;
    need(`the ${title} ${entry.name}`, extensionsFor(unit, own), at);
  };
  for (const [capability, at] of spirv.capabilities) use(OperandKind.Capability, "capability", capability, at);
  for (const modes of spirv.executionModes.values())
    for (const { mode, instruction } of modes) use(OperandKind.ExecutionMode, "execution mode", mode, instruction);
  const hasNoWrap = versionOf(unit) >= noWrapVersion || spirv.extensions.has(noWrapExtension);
  for (const at of spirv.decorationInstructions) {
    const decoration = spirv.decorationOf(at);
    if (!hasNoWrap || (decoration !== Decoration.NoSignedWrap && decoration !== Decoration.NoUnsignedWrap))
      use(OperandKind.Decoration, "decoration", decoration ?? 0, at);
  }
  if (versionOf(unit) < nonSemanticVersion)
    for (const [id, { name }] of spirv.extInstImports)
      if (name.startsWith("NonSemantic.")) need(`the set ${name}`, [nonSemanticExtension], spirv.definitions[id]!);
  if (diagnostics.size > 0) throw new CompileError([...diagnostics.values()]);
}
