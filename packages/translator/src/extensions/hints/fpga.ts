/** What only an FPGA's compiler acts on. Each extension has two names, from before and after Altera left Intel. */
import { Decoration, FunctionParameterAttribute, SpvOp } from "@spv2gen/headers";
import { type Hint, HintName, Op, addHints } from "@spv2gen/ir";
import { carry } from "../../instructions/pipes-and-enqueue.ts";
import type { Unit } from "../../unit.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "../extension.ts";
import { hintAccesses, hintValue, keepAll } from "./keep.ts";

function fpga(
  suffix: string,
  summary: string,
  more?: (unit: Unit, name: string) => Hooks,
  extensionClass: "hint" | "ir-only" = "hint",
): BuiltInExtension {
  const name = `SPV_INTEL_${suffix}`;
  const kept = (unit: Unit): Hooks => keepAll(unit, name);
  const activate = more ? [kept, (unit: Unit) => more(unit, name)] : kept;
  return { name, aliases: [`SPV_ALTERA_${suffix}`], class: extensionClass, summary, activate };
}

const register = (): Hooks => ({
  instructions: {
    [SpvOp.FPGARegALTERA](translator) {
      const value = translator.translated(0, translator.type);
      hintValue(translator, value, [["FPGARegALTERA"]]);
      return value;
    },
  },
});

const runtimeAligned = (): Hooks => ({
  decorations: {
    [Decoration.FuncParamAttr](translator, { parameters }, value) {
      const attribute: FunctionParameterAttribute = translator.words[parameters]!;
      if (attribute === FunctionParameterAttribute.RuntimeAlignedALTERA)
        hintValue(translator, value, [["RuntimeAlignedALTERA"]]);
    },
  },
});

function blockingPipes(_unit: Unit, name: string): Hooks {
  const blocking: Interceptor = (translator, _next, opcode) =>
    hintAccesses(translator, carry(Op.Pipe, opcode, false), [[HintName.NeedsFpga, "a blocking pipe", name]]);
  return { instructions: { [SpvOp.ReadPipeBlockingALTERA]: blocking, [SpvOp.WritePipeBlockingALTERA]: blocking } };
}

function ioPipes({ spirv }: Unit, name: string): Hooks {
  const need: Hint = [HintName.NeedsFpga, "an I/O pipe", name];
  return {
    decorations: {
      [Decoration.IOPipeStorageALTERA]({ func }, _applied, value) {
        if (typeof value === "number" && func.op(value) === Op.Pipe) addHints(func, value, [need]);
      },
    },
    onGlobal: (global, id) =>
      spirv.findDecoration(id, Decoration.IOPipeStorageALTERA) === 0
        ? global
        : { ...global, hints: [...(global.hints ?? []), need] },
  };
}

export const fpgaFamily: readonly BuiltInExtension[] = [
  fpga("fpga_memory_attributes", "Banks, pumps and ports are kept on variables and struct members."),
  fpga("fpga_memory_accesses", "Bursts, cache sizes, coalescing and prefetching are kept on pointers."),
  fpga("fpga_buffer_location", "The memory bank is kept on the argument."),
  fpga("fpga_cluster_attributes", "The stall decorations are kept on the function."),
  fpga("fpga_dsp_control", "The preference for DSP blocks or logic is kept on the function."),
  fpga(
    "fpga_invocation_pipelining_attributes",
    "Initiation interval, concurrency and pipelining are kept on the function.",
  ),
  fpga("fpga_argument_interfaces", "The interface is kept on the argument, whose layout stays the same."),
  fpga("fpga_latency_control", "Latency labels and constraints are kept on pointers."),
  fpga("global_variable_fpga_decorations", "The initialization mode and the register map are kept on the variable."),
  fpga("loop_fuse", "The request is kept on the function. Loops are not fused."),
  fpga("fpga_reg", "The instruction gives its operand, on which it is kept.", register),
  fpga("runtime_aligned", "The mark is kept on the argument, whether an attribute or a decoration.", runtimeAligned),
  fpga("blocking_pipes", "Reads and writes reach the IR. Lowering refuses them.", blockingPipes, "ir-only"),
  fpga("io_pipes", "The peripheral's number reaches the IR. Lowering refuses the pipe.", ioPipes, "ir-only"),
];
