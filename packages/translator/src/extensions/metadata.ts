/** Extensions that reach the binary's tables and its debug information. */
import { Decoration, ExtInstSet, HostAccessQualifier, OpenClDebug, SpvOp } from "@spv2gen/headers";
import { AddressSpace, type Hint, HintName, addHints, wholeFunction } from "@spv2gen/ir";
import type { Unit } from "../unit.ts";
import { fastCompositeHooks } from "./calls/fast-composite.ts";
import type { BuiltInExtension, Hooks } from "./extension.ts";
import { keepAll } from "./hints/keep.ts";

/** `writes` has the decoration's numbers for the kinds of access that let the host write. */
function hostAccess(unit: Unit, decoration: Decoration, writes: readonly number[]): Hooks {
  const { spirv, linker } = unit;
  return {
    onLink() {
      for (const id of spirv.globalVariables.map((at) => spirv.resultId(at)))
        if (spirv.findDecoration(id, decoration) !== 0) linker.globalIndex(unit, id);
    },
    onGlobal(global, id) {
      const parameters = spirv.findDecoration(id, decoration);
      if (parameters === 0 || global.space === AddressSpace.Local) return global;
      const readOnly = global.readOnly && !writes.includes(spirv.words[parameters]!);
      return { ...global, linkage: "export", readOnly, hostName: spirv.string(parameters + 1) };
    },
  };
}

/** The draft counts read, write, both, none. */
const previewWrites = [1, 2];

enum ModuleOperand {
  Name,
  Line = 2,
  Macros = 4,
  IncludePath,
  IsDeclaration = 7,
}
const [functionParent, functionId] = [5, 9];
const firstOperand = 5;

/** Every kernel lists every module, each with whether the kernel is its member. The reader has not checked these operands. */
function debugModules({ spirv, globalsEnd }: Unit): Hooks {
  const { words } = spirv;
  const operand = (at: number, index: number): number =>
    at + firstOperand + index < spirv.next(at) ? words[at + firstOperand + index]! : 0;
  const text = (at: number, index: number): string => {
    const string = spirv.definitions[operand(at, index)] ?? 0;
    return string !== 0 && spirv.opcode(string) === SpvOp.String ? spirv.string(string + 2) : "";
  };
  const modules: number[] = [];
  const parents = new Map<number, number>();
  for (let at = spirv.firstInstruction; at < globalsEnd; at = spirv.next(at)) {
    if (spirv.opcode(at) !== SpvOp.ExtInst || spirv.extInstImports.get(words[at + 3]!)!.set !== ExtInstSet.OpenClDebug)
      continue;
    const number: OpenClDebug = words[at + 4]!;
    if (number === OpenClDebug.DebugModuleINTEL) modules.push(at);
    else if (number === OpenClDebug.DebugFunction) parents.set(operand(at, functionId), operand(at, functionParent));
  }
  return {
    onFunction(func, _control, _translator, id) {
      if (func.kernel === undefined && func.linkage !== "export") return;
      const describe = (at: number): Hint => [
        HintName.DebugModule,
        text(at, ModuleOperand.Name),
        operand(at, ModuleOperand.Line),
        text(at, ModuleOperand.Macros),
        text(at, ModuleOperand.IncludePath),
        operand(at, ModuleOperand.IsDeclaration),
        Number(parents.get(id) === spirv.resultId(at)),
      ];
      addHints(func, wholeFunction, modules.map(describe));
    },
  };
}

export const metadataFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_global_variable_host_access",
    class: "metadata",
    summary:
      "The binary lists the variable under its host name. It is never removed, nor folded if the host may write it.",
    activate: (unit) =>
      hostAccess(unit, Decoration.HostAccessINTEL, [
        HostAccessQualifier.WriteINTEL,
        HostAccessQualifier.ReadWriteINTEL,
      ]),
  },
  {
    name: "SPV_INTEL_global_variable_decorations",
    class: "metadata",
    summary: "The draft of host access, with the same effect. Its two FPGA decorations are kept on the variable.",
    activate: [
      (unit) => keepAll(unit, "SPV_INTEL_global_variable_decorations"),
      (unit) => hostAccess(unit, Decoration.HostAccessPreviewINTEL, previewWrites),
    ],
  },
  {
    name: "SPV_INTEL_debug_module",
    class: "metadata",
    summary: "With a line table, each module becomes a `DW_TAG_module`, around the kernels that it holds.",
    activate: debugModules,
  },
  {
    name: "SPV_INTEL_fast_composite",
    class: "metadata",
    summary:
      "Pipeline kernels and callable functions are marked in the IR and listed in the binary, which exports the functions.",
    activate: [(unit) => keepAll(unit, "SPV_INTEL_fast_composite"), fastCompositeHooks],
  },
];
