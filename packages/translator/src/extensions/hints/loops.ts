/** A loop's controls go on the branches that lead back to its header, which outlive the merging of its blocks. */
import { LoopControl, OperandKind, SpvOp, enumerantLayout, enumerantName } from "@spv2gen/headers";
import { type Block, type Func, type Hint, type Hints, addHints } from "@spv2gen/ir";
import type { Translator } from "../../translator.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "../extension.ts";

/** The least, the greatest and the usual count, of 64 bits each. */
const loopCountWords = 6;

/** The mask is operand `first`. Controls whose parameters are missing keep those that they have. */
function controlsAt(translator: Translator, first: number): Hints {
  const [mask = 0, ...words] = translator.words.subarray(translator.first + first, translator.end);
  const hints: Hint[] = [];
  for (let bits = mask | 0; bits !== 0; bits &= bits - 1) {
    const control: LoopControl = (bits & -bits) >>> 0;
    const layout = enumerantLayout(OperandKind.LoopControl, control);
    if (layout === undefined) break;
    let count = Number(layout !== 0);
    if (control === LoopControl.LoopCountALTERA) count = loopCountWords;
    if (control === LoopControl.DependencyArrayALTERA) count += 2 * (words[0] ?? 0);
    hints.push([enumerantName(OperandKind.LoopControl, control), ...words.splice(0, count)]);
  }
  return hints;
}

function loopControls(): Hooks {
  const declared = new Map<Func, Map<Block, Hints>>();
  const declare =
    (first: number): Interceptor =>
    (translator) => {
      const { func, builder } = translator;
      declared.set(
        func,
        (declared.get(func) ?? new Map<Block, Hints>()).set(builder.block, controlsAt(translator, first)),
      );
    };
  const branch: Interceptor = (translator, next) => {
    next(translator);
    const { func, builder, dominators } = translator;
    const controls = declared.get(func);
    if (controls === undefined) return;
    for (const header of new Set(func.successors(builder.block))) {
      if (!dominators!.dominates(header, builder.block)) continue;
      // Some producers declare the controls in the block that leads back.
      addHints(func, func.last(builder.block), controls.get(header) ?? controls.get(builder.block) ?? []);
    }
  };
  return {
    instructions: {
      [SpvOp.LoopMerge]: declare(2),
      [SpvOp.LoopControlINTEL]: declare(0),
      [SpvOp.Branch]: branch,
      [SpvOp.BranchConditional]: branch,
      [SpvOp.Switch]: branch,
    },
  };
}

export const loopControlFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_unstructured_loop_controls",
    class: "hint",
    summary: "A loop's controls are kept. `Unroll`, `DontUnroll` and `PartialCount` steer unrolling.",
    activate: loopControls,
  },
  {
    name: "SPV_INTEL_fpga_loop_controls",
    aliases: ["SPV_ALTERA_fpga_loop_controls"],
    class: "hint",
    summary: "The ten controls and their operands are kept on the loop.",
    activate: loopControls,
  },
];
