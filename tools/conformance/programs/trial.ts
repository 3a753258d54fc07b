/** A seed's program, how it is compiled, and whether its binary gives the evaluator's values. */
import { type CompileOptions, compile } from "@spv2gen/compiler";
import { type Program as Binary, findDevice } from "@spv2gen/machine";
import { assemble } from "@spv2gen/reader";
import { type Launch, loadProgram } from "@spv2gen/simulator";
import { kindsOfDevice } from "../../../packages/spv2gen/src/device-kinds.ts";
import { evaluate } from "./evaluate/evaluate.ts";
import { Memory } from "./evaluate/memory.ts";
import { numberOf } from "./floats.ts";
import { Dice } from "./generate/choices.ts";
import { generate } from "./generate/kernel.ts";
import type { Program, Storage } from "./program.ts";
import { type Spelled, spell } from "./spirv/module.ts";
import { notInVulkan } from "./spirv/shader.ts";
import type { Parameter } from "./spirv/routine.ts";
import { leavesOf } from "./types.ts";

export type Options = CompileOptions & { readonly device: string };

/** Far more than a generated program runs. */
const instructionBudget = 2e7;

function optionsOf(seed: number, devices: readonly string[]): Options {
  const dice = new Dice(~seed);
  const device = dice.pick(devices);
  const { simdWidths, registerBytes } = findDevice(device);
  const simd = dice.chance(0.85) ? dice.pick(simdWidths) : undefined;
  const registersOfDword = Math.max((4 * (simd ?? 16)) / registerBytes, 1);
  const registerBudget = dice.chance(0.3) ? dice.between(16, 24) * registersOfDword : undefined;
  return { device, simd, optimize: dice.chance(0.7), registerBudget, verify: true, exactDivideSqrt: true };
}

export interface Trial {
  readonly program: Program;
  readonly options: Options;
}

export function trialOf(seed: number): Trial {
  const options = optionsOf(seed, kindsOfDevice);
  return { options, program: generate(seed, options.simd ? [options.simd] : findDevice(options.device).simdWidths) };
}

/** A shader cannot require a subgroup size, so it has subgroup operations only if the options give the width. */
export function shaderTrialOf(seed: number): Trial {
  const options = optionsOf(
    seed,
    kindsOfDevice.filter((name) => findDevice(name).hasGraphics),
  );
  const program = generate(seed, options.simd ? [options.simd] : [], notInVulkan);
  return { options, program: { ...program, isShader: true } };
}

/** A program as SPIR-V, and what it must leave in its buffers. */
export interface Case extends Spelled {
  readonly program: Program;
  readonly expected: ReadonlyMap<Storage, Memory>;
}

/** Throws `Undefined` for a program that has no one right result. */
export const caseOf = (program: Program): Case => ({ program, ...spell(program), expected: evaluate(program) });

const storageOf = (parameter: Parameter): Storage =>
  parameter.kind === "address"
    ? parameter.storage
    : { id: parameter.id, space: "Function", type: parameter.type, isBuffer: false, initial: parameter.value };

/** Any NaN will do for one, and padding may hold anything. */
function firstDifference({ id, type }: Storage, actual: Uint8Array, expected: Uint8Array): string | undefined {
  if (Buffer.compare(actual, expected) === 0) return undefined;
  for (const { type: leaf, offset, path } of leavesOf(type)) {
    const both = [actual, expected].map((bytes) =>
      bytes.subarray(offset, offset + leaf.bytes).reduceRight((high, low) => (high << 8n) | BigInt(low), 0n),
    );
    if (both[0] === both[1] || (leaf.kind === "float" && both.every((bits) => Number.isNaN(numberOf(leaf.bits, bits)))))
      continue;
    return `wrong value: %buffer${id}[${path.join("][")}] is 0x${both[0]!.toString(16)}, not 0x${both[1]!.toString(16)}`;
  }
  return undefined;
}

/** A zebin, or what it is written from. */
export type Build = (spirv: Uint8Array) => Uint8Array | Binary;

/** What is wrong with the binary that `build` makes of a case's SPIR-V: a refusal, a fault or a value. */
export function problemOf({ program, text, parameters, expected }: Case, build: Build): string | undefined {
  const storages = parameters.map(storageOf);
  const actual = storages.map((storage) => new Memory(storage).bytes);
  const { local, groups } = program;
  const launch: Launch = {
    global: [local[0] * groups, local[1], local[2]],
    local,
    arguments: storages.map(({ isBuffer }, index) => ({ kind: isBuffer ? "buffer" : "value", data: actual[index]! })),
    instructionBudget,
  };
  const descriptors = actual.map((data, binding) => ({ set: 0, binding, kind: "buffer", data }) as const);
  try {
    const loaded = loadProgram(build(assemble(text)));
    if (program.isShader) loaded.dispatch({ groups: [groups], descriptors, instructionBudget });
    else loaded.run(launch);
  } catch (error) {
    return String(error);
  }
  return storages
    .map((storage, index) =>
      firstDifference(storage, actual[index]!, (expected.get(storage) ?? new Memory(storage)).bytes),
    )
    .find((difference) => difference !== undefined);
}

/** Reading a zebin back costs a seventh of a trial, so most trials run the program that it is written from. */
export const oursWith =
  (options: Options, readsZebin = true): Build =>
  (spirv) => {
    const outputs = new Map<string, unknown>();
    const { output } = compile(spirv, { ...options, afterStage: (name, result) => outputs.set(name, result) });
    return readsZebin ? output : (outputs.get("codegen") as Binary);
  };
