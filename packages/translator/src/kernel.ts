/** A kernel's interface to the host: its arguments, as scalar parameters, and its execution modes. */
import {
  Decoration,
  ExecutionMode,
  FunctionParameterAttribute,
  OperandKind,
  SpvOp,
  enumerantName,
} from "@spv2gen/headers";
import {
  AddressSpace,
  type ArgumentPiece,
  type KernelArgument,
  type KernelInfo,
  Op,
  Type,
  type Value,
  addressSpaceOf,
  byteSizeOf,
  elementType,
  integerType,
  lengthOf,
} from "@spv2gen/ir";
import type { EntryPoint, SpirvFunction } from "@spv2gen/reader";
import { checkLimit, limits, listOf } from "@spv2gen/stage";
import { alignmentAt, fromMemory, memoryType } from "./instructions/memory-access.ts";
import { imageOf } from "./instructions/image-type.ts";
import { coveringType, isOddInteger } from "./numbers/types.ts";
import { hasAttribute } from "./signature.ts";
import type { Translated, Translator } from "./translator.ts";
import { declaredArgumentTexts, typeNameOf } from "./type-names.ts";
import { SpirvType } from "./types.ts";
import { fromLeaves } from "./values.ts";

const handleBytes = 8;
const widestPadding = 4;
const widestVectorBytes = 128;

export function describeKernel(translator: Translator, entry: EntryPoint, source: SpirvFunction): KernelInfo {
  const { unit, words } = translator;
  const typeNames = declaredArgumentTexts(unit, "kernel_arg_type", entry.name);
  const qualifiers = declaredArgumentTexts(unit, "kernel_arg_type_qual", entry.name);
  const pieces: ArgumentPiece[] = [];
  const described = source.parameters.map((at, index) => {
    translator.at = at;
    const id = words[at + 2]!;
    const type = unit.types.get(words[at + 1]!, at);
    const argument = describeArgument(translator, id, type, typeNames?.[index], qualifiers?.[index]);
    const addPiece: AddPiece = (pieceType, offset) => {
      pieces.push({ argument: index, offset });
      return translator.func.addParameter(pieceType);
    };
    translator.define(
      id,
      type,
      argument.kind === "value"
        ? receiveValue(translator, id, type, addPiece)
        : receiveWhole(translator, type.ir, addPiece),
    );
    return argument;
  });
  return { arguments: described, pieces, ...requiredSizes(translator, entry) };
}

function kindOf(translator: Translator, type: SpirvType): KernelArgument["kind"] {
  if (type.opcode === SpvOp.TypeImage) return "image";
  if (type.opcode === SpvOp.TypeBufferSurfaceINTEL) return "global";
  if (type.opcode === SpvOp.TypeSampler) return "sampler";
  if (type.opcode === SpvOp.TypeSampledImage) translator.unsupported("a kernel cannot take a sampled image");
  if (type.opcode !== SpvOp.TypePointer) return "value";
  switch (addressSpaceOf(type.ir)) {
    case AddressSpace.Private:
      return "value";
    case AddressSpace.Constant:
      return "constant";
    case AddressSpace.Local:
      return "local";
    // The kernel of an enqueued block takes a generic pointer, which can only come from a buffer.
    default:
      return "global";
  }
}

/** The driver must align local memory of no known type for any type. */
function unknownContents(kind: KernelArgument["kind"]): SpirvType {
  const type = new SpirvType(0, SpvOp.TypeVoid);
  if (kind === "local") type.alignment = widestVectorBytes;
  return type;
}

function describeArgument(
  translator: Translator,
  id: number,
  type: SpirvType,
  declaredType: string | undefined,
  declaredQualifiers: string | undefined,
): KernelArgument {
  const { unit, at } = translator;
  const kind = kindOf(translator, type);
  const isBuffer = kind === "global" || kind === "constant" || kind === "local";
  // What the host passes, or what the buffer holds.
  let subject = type;
  if (type.isUntyped && !isBuffer)
    translator.invalid("an argument that is passed by value cannot be an untyped pointer");
  if (type.isUntyped || type.opcode === SpvOp.TypeBufferSurfaceINTEL) subject = unknownContents(kind);
  else if (isBuffer) subject = unit.types.peek(unit.types.pointeeId(type), at);
  else if (type.opcode === SpvOp.TypePointer) subject = unit.types.pointee(type, at);
  if (isBuffer && hasAttribute(unit, id, FunctionParameterAttribute.ByVal))
    translator.unsupported("a kernel's ByVal parameter must point to the Function storage class");
  if (kind === "value" && subject.bytes > limits.kernelArgumentBytes.most)
    checkLimit("kernelArgumentBytes", subject.bytes, unit.spirv.position(at));
  const neverWritten = hasAttribute(unit, id, FunctionParameterAttribute.NoWrite) || kind === "constant";
  const qualifiers: string[] = [];
  if (isBuffer && hasAttribute(unit, id, FunctionParameterAttribute.NoAlias)) qualifiers.push("restrict");
  if (isBuffer && unit.spirv.findDecoration(id, Decoration.Volatile) !== 0) qualifiers.push("volatile");
  const derivedName =
    typeNameOf(unit, subject, hasAttribute(unit, id, FunctionParameterAttribute.Zext)) + (isBuffer ? "*" : "");
  return {
    kind,
    name: unit.spirv.name(id) ?? "",
    // Later stages tell an image's shape by its type's name, so a typedef will not do.
    typeName: kind === "image" ? imageOf(translator, type).typeName : declaredType || derivedName,
    bytes: kind === "value" ? subject.bytes : handleBytes,
    alignment: Math.max(subject.alignment, unit.alignmentOf(id)),
    access: kind === "image" ? imageOf(translator, type).access : neverWritten || !isBuffer ? "read" : "readwrite",
    qualifiers:
      declaredQualifiers === undefined
        ? qualifiers
        : ["const", "restrict", "volatile"].filter((word) => declaredQualifiers.includes(word)),
  };
}

type AddPiece = (type: Type, offset: number) => Value;

function receiveWhole({ builder }: Translator, type: Type, addPiece: AddPiece): Value {
  return builder.cast(Op.AddrSpaceCast, type, addPiece(type === Type.GenericPointer ? Type.GlobalPointer : type, 0));
}

function receiveValue(translator: Translator, id: number, type: SpirvType, addPiece: AddPiece): Translated {
  if (type.opcode === SpvOp.TypePointer)
    return receiveInMemory(translator, id, translator.unit.types.pointee(type, translator.at), addPiece);
  return fromLeaves(translator, type, (leaf) => {
    const stored = pieceType(leaf.type);
    const element = elementType(stored);
    const elements = listOf(lengthOf(stored), (index) => addPiece(element, leaf.offset + index * byteSizeOf(element)));
    return fromMemory(translator, leaf.type, translator.builder.vector(elements));
  });
}

/** A pointer within a value is only bytes to the driver. */
function pieceType(type: SpirvType): Type {
  if (isOddInteger(type.ir)) return coveringType(type);
  return type.opcode === SpvOp.TypePointer ? integerType(type.bytes * 8) : memoryType(type);
}

/** Padding is passed too: a union is declared as one of its members, and another may keep data there. */
function receiveInMemory(translator: Translator, id: number, type: SpirvType, addPiece: AddPiece): Value {
  const { builder, unit } = translator;
  const alignment = Math.max(type.alignment, unit.alignmentOf(id));
  const memory = translator.temporary(type.bytes, alignment);
  let filled = 0;
  const receive = (piece: Type): void => {
    unit.countLeaves(1, translator.at);
    builder.store(addPiece(piece, filled), builder.offset(memory, filled), alignmentAt(alignment, filled));
    filled += byteSizeOf(piece);
  };
  const padTo = (end: number): void => {
    while (filled < end) receive(integerType(8 * alignmentAt(alignmentAt(widestPadding, filled), end - filled)));
  };
  for (const leaf of translator.leavesOf(type)) {
    padTo(leaf.offset);
    const stored = pieceType(leaf.type);
    for (let index = 0; index < lengthOf(stored); index++) receive(elementType(stored));
  }
  padTo(type.bytes);
  return memory;
}

type RequiredSizes = Pick<KernelInfo, "requiredGroupSize" | "requiredSubgroupSize">;

export function requiredSizes({ unit, words }: Translator, entry: EntryPoint): RequiredSizes {
  let sizes: RequiredSizes = {};
  for (const { mode, parameters, instruction } of unit.spirv.executionModes.get(entry.function) ?? []) {
    const size = (index: number): number => {
      const word = words[parameters + index]!;
      const value = mode === ExecutionMode.LocalSizeId ? unit.constantInteger(word, instruction) : word;
      if (value === 0 || value >= 2 ** 31) unit.refuse("invalid", `a required size cannot be ${value}`, instruction);
      return value;
    };
    switch (mode) {
      case ExecutionMode.LocalSize:
      case ExecutionMode.LocalSizeId:
        sizes = { ...sizes, requiredGroupSize: [size(0), size(1), size(2)] };
        break;
      case ExecutionMode.SubgroupSize:
        sizes = { ...sizes, requiredSubgroupSize: size(0) };
        break;
      // Hints, promises, and what holds anyway.
      case ExecutionMode.LocalSizeHint:
      case ExecutionMode.LocalSizeHintId:
      case ExecutionMode.VecTypeHint:
      case ExecutionMode.ContractionOff:
      case ExecutionMode.SubgroupsPerWorkgroup:
      case ExecutionMode.SubgroupsPerWorkgroupId:
      case ExecutionMode.DenormPreserve:
      case ExecutionMode.SignedZeroInfNanPreserve:
      case ExecutionMode.RoundingModeRTE:
        break;
      default:
        if (unit.dialect.modeHandler(mode) === undefined)
          unit.refuse(
            "unsupported",
            `the ${enumerantName(OperandKind.ExecutionMode, mode)} execution mode is not supported`,
            instruction,
          );
    }
  }
  return sizes;
}
