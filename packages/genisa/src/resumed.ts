/** Lowered IR that is read back goes straight to code generation, so it must hold all that lowering would have left. */
import {
  type Func,
  type Module,
  Op,
  PixelArea,
  PlaneWord,
  type ShaderInfo,
  TargetRead,
  TargetWrite,
  Trait,
  Type,
  type Value,
  areaOfPixelWord,
  bitsOf,
  elementType,
  hasTrait,
  isLaneSystemValue,
  isVector,
  lengthOf,
  loweredForAttribute,
  noValue,
  opName,
  placeOfPixelWord,
  vectorType,
  wordsPerPlane,
} from "@spv2gen/ir";
import { type Device, type ShaderState, setupPlacesOf, urbPayloadOf } from "@spv2gen/machine";
import { shaderStateSchema } from "@spv2gen/machine/schema";
import { colorChannels, listOf, refuse, slotWords } from "@spv2gen/stage";
import { checkContract } from "./contract.ts";
import { wordBytes } from "./memory/layout.ts";
import { largestEntry } from "./shaders/stages/urb.ts";

const headerBytes = 64;
const sampleOffsetBytes = 32;
const urbAddressOperands = 4;
/** Lowering makes a handle in fewer steps than this. */
const sharedDepth = 16;
const mostUrbWords = 2 * slotWords;

function rowsOf(func: Func): Value[] {
  const rows: Value[] = [];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) rows.push(value);
  return rows;
}

const isWord = (type: Type): boolean => bitsOf(type) === 32 && !isVector(type);

function isInPixelPayload(word: number, { fragment }: ShaderInfo, device: Device): boolean {
  const place = placeOfPixelWord(word);
  const isWordBelow = (end: number): boolean => place % wordBytes === 0 && place < end;
  switch (areaOfPixelWord(word)) {
    case PixelArea.Header:
      return isWordBelow(2 * headerBytes);
    case PixelArea.Setup: {
      const components = fragment!.attributes.length * slotWords;
      const { base, second } = setupPlacesOf(device, components - 1);
      return components > 0 && isWordBelow(Math.max(base, second) + wordBytes);
    }
    case PixelArea.SampleOffsets:
      return isWordBelow(sampleOffsetBytes);
    default:
      return areaOfPixelWord(word) in PixelArea && place <= PlaneWord.Constant + wordsPerPlane;
  }
}

function fitsTargetWrite(func: Func, row: Value, { fragment }: ShaderInfo): boolean {
  const form = func.immediate(row);
  const isDual = func.op(row) === Op.RTDualBlendSource;
  const parts = [TargetWrite.Alpha, TargetWrite.Mask, TargetWrite.Depth, TargetWrite.Stencil];
  const count = 1 + colorChannels * (isDual ? 2 : 1) + parts.filter((part) => form & part).length;
  return (
    form >>> 0 < 2 * TargetWrite.Stencil &&
    func.argCount(row) === count &&
    hasWordsFrom(func, row, 1) &&
    isDual === fragment!.dualSource &&
    ((form & TargetWrite.Stencil) !== 0) === fragment!.writesStencil &&
    ((form & TargetWrite.Last) !== 0) === (func.op(func.next(row)) === Op.Ret)
  );
}

const hasWordsFrom = (func: Func, row: Value, first: number): boolean =>
  listOf(func.argCount(row) - first, (index) => func.type(func.arg(row, first + index))).every(isWord);

function fitsUrbWrite(func: Func, row: Value, { hasLscUrb }: Device): boolean {
  const words = func.argCount(row) - urbAddressOperands;
  const mask = func.arg(row, urbAddressOperands - 1);
  const hasMask = !hasLscUrb || (func.isConstant(mask) && func.immediate(mask) >>> 0 < 1 << slotWords);
  // The write that ends the thread can have no predicate.
  const mayEnd = func.op(func.next(row)) !== Op.Ret || func.arg(row, 0) === func.constant(Type.I1, 1);
  return hasMask && mayEnd && words <= mostUrbWords && hasWordsFrom(func, row, 1);
}

function isInUrbPayload(func: Func, row: Value, { state = {} }: ShaderInfo, device: Device): boolean {
  const { inputHandles, dispatchStart, end } = urbPayloadOf(device, state);
  const index = func.arg(row, 0);
  const hasLanes = func.op(row) === Op.PayloadLanes;
  const place = func.immediate(row) + (func.isConstant(index) ? func.immediate(index) : 0);
  const register = hasLanes ? place : Math.floor((place * wordBytes) / device.registerBytes);
  if (!func.isConstant(index)) return register >= inputHandles && register < dispatchStart;
  return register >= Number(hasLanes) && register < end;
}

/** Whether a row's immediate and operands agree with the shader's payload and tables. */
function fitsShader(func: Func, row: Value, shader: ShaderInfo, device: Device): boolean {
  const [immediate, type] = [func.immediate(row), func.type(row)];
  const isInEntry = immediate >>> 0 < largestEntry / wordBytes;
  switch (func.op(row)) {
    case Op.RuntimeValue:
      return (immediate >>> 0) * wordBytes < shader.layout!.pushed.reduce((sum, { bytes }) => sum + bytes, 0);
    case Op.PixelWord:
      return isWord(type) && isInPixelPayload(immediate, shader, device);
    case Op.RTWrite:
    case Op.RTDualBlendSource:
      return fitsTargetWrite(func, row, shader);
    case Op.RTRead:
      return (
        type === vectorType(elementType(type), colorChannels) &&
        bitsOf(type) === 32 &&
        (immediate & ~(TargetWrite.Target | TargetRead.InOrder)) === 0
      );
    case Op.PullSnappedBarys:
    case Op.PullSampleIndexBarys:
      return !device.hasWidePixelPayload;
    case Op.PayloadLanes:
    case Op.PayloadWord:
      return isInUrbPayload(func, row, shader, device);
    case Op.URBWrite:
      return isInEntry && fitsUrbWrite(func, row, device);
    case Op.URBRead:
    case Op.URBReadOutput:
      return isInEntry && elementType(type) === Type.I32 && lengthOf(type) <= slotWords;
    case Op.Ret:
      return !shader.graphics || [Op.URBWrite, Op.RTWrite, Op.RTDualBlendSource].includes(func.op(func.previous(row)));
    default:
      return true;
  }
}

function factsProblem({ stage, resources, layout, graphics, fragment, state }: ShaderInfo): string | undefined {
  if (!layout || (stage === "fragment" && !fragment)) return "the shader's tables or inputs are not described";
  if (!graphics || fragment) return state && "the stage has no state";
  const own: Partial<ShaderState> = { ...state, stage, resources, ...layout, dispatchStart: 0 };
  const path = shaderStateSchema.safeParse(own).error?.issues[0]!.path;
  const stages = [own.vertex, own.hull, own.domain, own.geometry, own.pixel].filter(Boolean).length;
  return path || stages > 1 ? `the shader's ${["state", ...(path ?? [])].join(".")} is missing or wrong` : undefined;
}

/** Whether a value is the same in all lanes by the way it is made. */
function isShared(func: Func, value: Value, depth: number = sharedDepth): boolean {
  const op = func.op(value);
  if (op === Op.Parameter) return func.kernel !== undefined;
  if (op === Op.SystemValue) return !isLaneSystemValue(func.immediate(value));
  if (hasTrait(op, Trait.Uniform)) return true;
  if (depth === 0 || op === Op.Phi || op === Op.Call || hasTrait(op, Trait.Divergent)) return false;
  for (let index = Number(op === Op.WaveShuffleIndex); index < func.argCount(value); index++)
    if (!isShared(func, func.arg(value, index), depth - 1)) return false;
  return true;
}

function problemOf(func: Func, module: Module, device: Device): string | undefined {
  if (func.attributes.get(loweredForAttribute) !== device.name) return `it was not lowered for ${device.name}`;
  if (func.kernel && !func.kernel.memory) return "the kernel's memory is not described";
  const rows = rowsOf(func);
  const callees = rows.flatMap((row) => (func.op(row) === Op.Call ? [module.functions[func.immediate(row)]!] : []));
  if (callees.some(({ kernel }) => kernel)) return "it calls a kernel";
  if (rows.some((row) => func.op(row) === Op.BindlessHandle && !isShared(func, row)))
    return "a bindless handle may differ between lanes";
  const shader = func.kernel?.shader;
  if (shader?.graphics && !device.hasGraphics) return `${device.name} has no graphics pipeline`;
  const problem = (shader && factsProblem(shader)) ?? checkContract(func, device)[0];
  if (problem !== undefined || !shader) return problem;
  const misfit = rows.find((row) => !fitsShader(func, row, shader, device));
  return misfit === undefined ? undefined : `a ${opName(func.op(misfit))} does not fit the shader's description`;
}

export function checkResumed(module: Module, device: Device): void {
  for (const func of module.functions) {
    const problem = func.blocks.length > 0 && problemOf(func, module, device);
    if (problem) refuse("invalid", `a lowered module cannot be resumed: ${problem}`, { function: func.name });
  }
}
