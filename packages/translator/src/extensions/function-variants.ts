/** A module with variants is translated in two steps: its conditions are evaluated, and what is left is read anew. */
import { Capability, Decoration, OperandKind, SpvOp, enumerants } from "@spv2gen/headers";
import { Type } from "@spv2gen/ir";
import { type Module as SpirvModule, readModule } from "@spv2gen/reader";
import { CompileError } from "@spv2gen/stage";
import type { Translator } from "../translator.ts";
import type { Unit } from "../unit.ts";
import { describeExtensions } from "./describe.ts";
import type { BuiltInExtension, Hooks, Interceptor } from "./extension.ts";
import { isForbidden } from "./registry.ts";
import { type Target, nativeEverywhere } from "./target.ts";

const name = "SPV_INTEL_function_variants";
const [gpuCategory, intelFamily] = [2, 1];

/** The device registry numbers Intel's GPUs from 1, in this order of their IP versions. */
const architectures =
  "8.0 9.0 9.1 9.2 9.3 9.4 9.5 9.6 9.7 11.0 11.2 12.0 12.1 12.2 12.3 12.4 12.10 12.55 12.56 12.57 12.60 12.61 12.70 12.71 12.74 20.1 20.4 30.0 30.1";

/** A product that the registry lacks counts as the last one before it. */
function architectureOf({ ipVersion }: Target): number {
  return architectures.split(" ").filter((version) => {
    const [major = 0, minor = 0] = version.split(".").map(Number);
    return (major << 8) + minor <= ipVersion >>> 14;
  }).length;
}

function targetOf(translator: Translator): Target {
  return translator.unit.linker.target ?? translator.unsupported("the constant needs a device to translate for");
}

function isArchitecture(translator: Translator): boolean {
  const difference = architectureOf(targetOf(translator)) - translator.word(3);
  const relations: Partial<Record<SpvOp, boolean>> = {
    [SpvOp.IEqual]: difference === 0,
    [SpvOp.INotEqual]: difference !== 0,
    [SpvOp.ULessThan]: difference < 0,
    [SpvOp.ULessThanEqual]: difference <= 0,
    [SpvOp.UGreaterThan]: difference > 0,
    [SpvOp.UGreaterThanEqual]: difference >= 0,
  };
  const holds = relations[translator.word(2) as SpvOp] ?? translator.invalid("the opcode is no unsigned comparison");
  return holds && translator.word(0) === gpuCategory && translator.word(1) === intelFamily;
}

function hasCoreCapability(target: Target, capability: Capability): boolean {
  const { name: word } = enumerants(OperandKind.Capability).byValue.get(capability)!;
  if (/^(Image(Basic|ReadWrite|Mipmap|1D|Buffer)|Sampled(1D|Buffer)|LiteralSampler)$/.test(word))
    return target.hasImages;
  return /^(Addresses|Linkage|Kernel|Vector16|Float\d+(Buffer)?|Int\d+(Atomics)?|Groups|GenericPointer|SubgroupDispatch|GroupNonUniform\w*|UniformDecoration)$/.test(
    word,
  );
}

function hasCapabilities(translator: Translator): boolean {
  const target = targetOf(translator);
  const { options } = translator.unit.linker;
  const usable = describeExtensions([target], options)
    .filter((row) => row.support[target.name] !== "refused" && !isForbidden([row.name, ...row.aliases], options))
    .flatMap((row) => [row.name, ...row.aliases]);
  return translator.words.subarray(translator.first, translator.end).every((capability: Capability) => {
    const { version, extensions } = enumerants(OperandKind.Capability).byValue.get(capability)!;
    return extensions.some((each) => usable.includes(each)) || (version !== 0 && hasCoreCapability(target, capability));
  });
}

/** These go with what their first operand names, as decorations do. */
const annotations = [
  SpvOp.Name,
  SpvOp.MemberName,
  SpvOp.ExecutionMode,
  SpvOp.ExecutionModeId,
  SpvOp.TypeForwardPointer,
];

/** Overwrites instructions in a copy of the words. What is dropped becomes `OpNop`, so diagnostics keep their places. */
class Pruner {
  readonly #unit: Unit;
  readonly #words: Uint32Array;
  readonly #removed = new Set<number>();

  constructor(unit: Unit) {
    this.#unit = unit;
    this.#words = unit.spirv.words.slice();
  }

  prune(): SpirvModule {
    const { spirv } = this.#unit;
    const instructions: number[] = [];
    for (let at = spirv.firstInstruction; at < spirv.words.length; at = spirv.next(at)) instructions.push(at);
    let removedEnd = 0;
    for (const at of instructions) {
      const id = spirv.resultId(at);
      const condition = id === 0 ? 0 : spirv.findDecoration(id, Decoration.ConditionalINTEL);
      if (at > removedEnd && condition !== 0 && !this.#holds(spirv.words[condition]!, at))
        removedEnd = spirv.functions.get(id)?.end ?? at;
      if (at > removedEnd) this.#settle(at);
      else {
        this.#removed.add(id);
        this.#write(at);
      }
    }
    for (const at of spirv.decorationInstructions)
      if (spirv.decorationOf(at) === Decoration.ConditionalINTEL || this.#removed.has(spirv.words[at + 1]!))
        this.#write(at);
    for (const at of instructions)
      if (annotations.includes(spirv.opcode(at)) && this.#removed.has(spirv.words[at + 1]!)) this.#write(at);
    try {
      return readModule(new Uint8Array(this.#words.buffer));
    } catch (error) {
      if (!(error instanceof CompileError)) throw error;
      const explain = (message: string): string => this.#unit.describe(`once the variants are chosen, ${message}`);
      throw new CompileError(error.diagnostics.map((each) => ({ ...each, message: explain(each.message) })));
    }
  }

  #holds(id: number, user: number): boolean {
    const unit = this.#unit;
    const at = unit.spirv.definitions[id]!;
    const type = at < unit.globalsEnd ? unit.spirv.typeOf(id) : 0;
    if (type === 0 || unit.types.get(type, user).ir !== Type.I1)
      unit.refuse("invalid", "the condition is not a constant bool", user, id);
    return unit.evaluator.integer(id) !== 0;
  }

  #write(at: number, opcode: SpvOp = SpvOp.Nop, operands: ArrayLike<number> = []): void {
    this.#words.fill((1 << 16) | SpvOp.Nop, at, this.#unit.spirv.next(at));
    this.#words[at] = ((operands.length + 1) << 16) | opcode;
    this.#words.set(operands, at + 1);
  }

  /** Makes one of the extension's instructions an ordinary one. */
  #settle(at: number): void {
    const { spirv } = this.#unit;
    const operands = spirv.words.subarray(at + 1, spirv.next(at));
    const [first = 0, second = 0] = operands;
    const unlessFalse = (opcode: SpvOp): void =>
      this.#holds(first, at) ? this.#write(at, opcode, operands.subarray(1)) : this.#write(at);
    switch (spirv.opcode(at)) {
      case SpvOp.Extension:
        return spirv.string(at + 1) === name ? this.#write(at) : undefined;
      case SpvOp.Capability:
        return [Capability.SpecConditionalINTEL, Capability.FunctionVariantsINTEL].includes(first)
          ? this.#write(at)
          : undefined;
      case SpvOp.ConditionalCapabilityINTEL:
        return unlessFalse(SpvOp.Capability);
      case SpvOp.ConditionalExtensionINTEL:
        return spirv.string(at + 2) === name ? this.#write(at) : unlessFalse(SpvOp.Extension);
      case SpvOp.ConditionalEntryPointINTEL:
        return unlessFalse(SpvOp.EntryPoint);
      case SpvOp.SpecConstantTargetINTEL:
      case SpvOp.SpecConstantArchitectureINTEL:
      case SpvOp.SpecConstantCapabilitiesINTEL:
        return this.#write(at, this.#holds(second, at) ? SpvOp.ConstantTrue : SpvOp.ConstantFalse, [first, second]);
      case SpvOp.ConditionalCopyObjectINTEL:
        return this.#write(at, SpvOp.CopyObject, [first, second, this.#chosen(operands.subarray(2), at)]);
      default:
    }
  }

  #chosen(pairs: Uint32Array, at: number): number {
    const chosen = pairs.filter((_, index) => index % 2 === 1 && this.#holds(pairs[index - 1]!, at));
    if (chosen.length !== 1) this.#unit.refuse("invalid", `${chosen.length} conditions hold, and exactly one must`, at);
    return chosen[0]!;
  }
}

function functionVariants(unit: Unit): Hooks {
  const constant =
    (holds: (translator: Translator) => boolean): Interceptor =>
    (translator) =>
      translator.func.constant(Type.I1, Number(holds(translator)));
  return {
    constants: {
      // The registry's targets are other instruction sets than Intel's GPUs have.
      [SpvOp.SpecConstantTargetINTEL]: constant(() => false),
      [SpvOp.SpecConstantArchitectureINTEL]: constant(isArchitecture),
      [SpvOp.SpecConstantCapabilitiesINTEL]: constant(hasCapabilities),
    },
    replacement: () => new Pruner(unit).prune(),
  };
}

export const functionVariantFamily: readonly BuiltInExtension[] = [
  {
    name,
    class: "executes",
    support: nativeEverywhere,
    summary: "The conditions are evaluated for the device, and what has a false one is dropped before translation.",
    activate: functionVariants,
  },
];
