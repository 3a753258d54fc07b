/**
 * After lowering, a handle is a constant. An image's is its entry of the binding table: its place among the kernel's
 * images. An inline sampler's is its `SamplerBits`, and any other sampler's is `firstSamplerArgument` plus its place.
 * The exception is a bindless handle: see `bindless.ts`.
 */
import { type Func, type KernelInfo, Op, SamplerBits, Type, type Value } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import { checkLimit, limits, listOf, refuse } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import type { Origins } from "../origins.ts";
import { isBindless } from "./bindless.ts";

export const firstSamplerArgument = 0x100;
export const addressingBits = 0xe;

/** Among the choices for an operand, stands for every bindless handle. */
export const anyBindless = -1;

export type HandleKind = "image" | "sampler";

/** Indices into `KernelInfo.arguments`. */
export const argumentsOfKind = (info: KernelInfo, kind: HandleKind): number[] =>
  [...info.arguments.keys()].filter((index) => info.arguments[index]!.kind === kind);

const firstHandle = { image: 0, sampler: firstSamplerArgument };
const limitOf = { image: "kernelImages", sampler: "kernelSamplers" } as const;

function isInlineSampler(bits: number): boolean {
  const filter = bits & ~(addressingBits | SamplerBits.Normalized);
  const hasFilter = filter === SamplerBits.Nearest || filter === SamplerBits.Linear;
  return hasFilter && (bits & addressingBits) <= SamplerBits.MirroredRepeat;
}

export function isHandle(func: Func, value: Value, kind: HandleKind): boolean {
  if (!func.isConstant(value)) return false;
  const bits = func.immediate(value);
  const place = bits - firstHandle[kind];
  return (place >= 0 && place < limits[limitOf[kind]].most) || (kind === "sampler" && isInlineSampler(bits));
}

/** Puts constants in place of a kernel's image and sampler parameters. */
export function numberHandles(func: Func, device: Device): void {
  const info = func.kernel!;
  const handles = new Map<number, number>();
  for (const kind of ["image", "sampler"] as const) {
    const indices = argumentsOfKind(info, kind);
    if (indices.length > 0 && !device.hasImages)
      refuse("unsupported", `${device.name} has no images or samplers`, { function: func.name });
    checkLimit(limitOf[kind], indices.length, { function: func.name });
    indices.forEach((argument, place) => handles.set(argument, firstHandle[kind] + place));
  }
  info.pieces.forEach(({ argument }, index) => {
    const parameter = func.parameters[index]!;
    if (!handles.has(argument)) return;
    func.replace(parameter, func.constant(func.type(parameter), handles.get(argument)!));
    func.parameters[index] = func.create(Op.Parameter, Type.I64, 0, index);
  });
}

/** Whether the function being lowered may be called from outside, where no kernel's arguments say what a handle is. */
const isInLibrary = ({ func, module }: Emitter): boolean =>
  !func.kernel && module.functions.some(({ linkage, kernel }) => linkage === "export" && !kernel);

/** The handles that an operand could hold. */
export function choicesOf(emitter: Emitter, op: Op, origins: Origins, kind: HandleKind): number[] {
  const { func, module, device } = emitter;
  if (!device.hasImages) emitter.refuse(op, `${device.name} has no images or samplers`);
  const bindless = origins?.filter(({ base }) => isBindless(func, base)).length;
  if (bindless && bindless === origins!.length) return [anyBindless];
  if (isInLibrary(emitter)) {
    // With no kernel there is no binding table, so a caller can pass only bindless images.
    if (kind === "image" && !module.functions.some(({ kernel }) => kernel)) return [anyBindless];
    emitter.refuse(op, `a library's function can use this ${kind} only when it is linked with a kernel`);
  }
  const choices = origins
    ? origins.filter(({ base }) => isHandle(func, base, kind)).map(({ base }) => func.immediate(base))
    : everyHandle(func.kernel ? [func] : module.functions, kind);
  if (bindless ?? emitter.hasBindlessHandles) choices.unshift(anyBindless);
  if (choices.length > 0) return choices;
  return emitter.refuse(
    op,
    `the ${kind} is not one of a kernel's arguments${kind === "image" ? "" : ", or a constant"}`,
  );
}

function everyHandle(functions: readonly Func[], kind: HandleKind): number[] {
  const count = functions.reduce(
    (most, { kernel }) => Math.max(most, kernel ? argumentsOfKind(kernel, kind).length : 0),
    0,
  );
  const handles = listOf(count, (place) => firstHandle[kind] + place);
  for (let bits = 0; kind === "sampler" && bits < firstSamplerArgument; bits++)
    if (isInlineSampler(bits)) handles.push(bits);
  return handles;
}
