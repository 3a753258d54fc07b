/**
 * Descriptors and push constants. A pointer to one is a `BufferPointer`: the descriptor's number in its high half, and
 * an offset in its low half. An image's or a sampler's handle is such a pointer as an integer.
 */
import { Decoration, Dim, MemoryAccess, SpvOp, StorageClass, Capability } from "@spv2gen/headers";
import { Flag, Op, Type, type Value } from "@spv2gen/ir";
import { type ResourceKind, type ShaderResource, mostColorAttachments } from "@spv2gen/stage";
import type { Interceptors } from "../extensions/extension.ts";
import { accessChain } from "../instructions/access-chains.ts";
import { load, store } from "../instructions/memory-access.ts";
import type { Handler, Translated, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import type { Unit } from "../unit.ts";
import { fromLeaves, withConstant } from "../values.ts";

const resourceClasses: readonly StorageClass[] = [
  StorageClass.Uniform,
  StorageClass.UniformConstant,
  StorageClass.StorageBuffer,
  StorageClass.PushConstant,
  StorageClass.TileImageEXT,
];
const chains: readonly SpvOp[] = [SpvOp.AccessChain, SpvOp.InBoundsAccessChain];
const storageImage = 2;
const sharedAccesses = MemoryAccess.Volatile | MemoryAccess.MakePointerAvailable | MemoryAccess.MakePointerVisible;

export interface ModuleResources {
  readonly list: readonly ShaderResource[];
  /** By a variable's id, its index in the list. */
  readonly numbers: ReadonlyMap<number, number>;
  /** For each of the list, the `Flag` of its loads. */
  readonly flags: readonly number[];
}

const isArray = ({ opcode }: SpirvType): boolean => opcode === SpvOp.TypeArray || opcode === SpvOp.TypeRuntimeArray;

function kindOf({ spirv }: Unit, storage: StorageClass, type: SpirvType): ResourceKind {
  const { words } = spirv;
  if (storage === StorageClass.PushConstant) return "push-constants";
  if (storage === StorageClass.TileImageEXT) return "color-attachment";
  if (storage === StorageClass.StorageBuffer) return "storage-buffer";
  if (storage === StorageClass.Uniform)
    return spirv.findDecoration(words[type.at + 1]!, Decoration.BufferBlock) ? "storage-buffer" : "uniform-buffer";
  if (type.opcode === SpvOp.TypeSampler) return "sampler";
  const image = type.opcode === SpvOp.TypeSampledImage ? type.member(0) : type;
  const dim: Dim = words[image.at + 3]!;
  const isStorage = words[image.at + 7] === storageImage;
  if (dim === Dim.SubpassData) return "input-attachment";
  if (dim === Dim.Buffer) return isStorage ? "storage-texel-buffer" : "uniform-texel-buffer";
  return image !== type ? "combined-image-sampler" : isStorage ? "storage-image" : "sampled-image";
}

/** Whether the id, or a member of it, is `Volatile` or `Coherent`. */
const isDecoratedShared = ({ spirv }: Unit, id: number): boolean =>
  spirv
    .decorations(id)
    .some(({ decoration }) => decoration === Decoration.Volatile || decoration === Decoration.Coherent);

const unnamedAttachments = [
  [Capability.TileImageDepthReadAccessEXT, "depth-attachment"],
  [Capability.TileImageStencilReadAccessEXT, "stencil-attachment"],
] as const;

function locationOf(unit: Unit, at: number, count: number): number {
  const { spirv } = unit;
  const parameter = spirv.findDecoration(spirv.resultId(at), Decoration.Location);
  if (parameter === 0 || count === 0 || spirv.words[parameter]! + count > mostColorAttachments)
    unit.refuse("invalid", `a tile image needs a Location among the ${mostColorAttachments} colour attachments`, at);
  return spirv.words[parameter]!;
}

/** Every resource that the module declares, whether or not a shader uses it. Ask through `unit.shared`. */
export function findResources(unit: Unit): ModuleResources {
  const { spirv, types } = unit;
  const list: ShaderResource[] = [];
  const flags: number[] = [];
  const numbers = new Map<number, number>();
  for (const at of spirv.globalVariables) {
    const storage: StorageClass = spirv.words[at + 3]!;
    if (!resourceClasses.includes(storage)) continue;
    const id = spirv.resultId(at);
    const held = types.peek(types.heldId(at), at);
    let inner = held;
    while (isArray(inner)) inner = inner.member(0);
    if (inner.problem !== undefined) continue;
    if (inner.descriptors === 0) unit.refuse("invalid", "a resource is a block, an image or a sampler", at);
    const kind = kindOf(unit, storage, inner);
    const decorated = (decoration: Decoration): number => {
      const parameter = spirv.findDecoration(id, decoration);
      if (parameter === 0 && kind !== "push-constants")
        unit.refuse("invalid", "a resource needs a DescriptorSet and a Binding", at);
      return parameter === 0 ? 0 : spirv.words[parameter]!;
    };
    const count = held.opcode === SpvOp.TypeRuntimeArray ? 0 : held.descriptors;
    const name = spirv.name(id) || (spirv.name(spirv.words[inner.at + 1]!) ?? "");
    numbers.set(id, list.length);
    if (kind === "color-attachment") list.push({ kind, name, set: 0, binding: locationOf(unit, at, count), count });
    else
      list.push({
        kind,
        name,
        set: decorated(Decoration.DescriptorSet),
        binding: decorated(Decoration.Binding),
        count,
      });
    const isShared = [id, spirv.words[inner.at + 1]!].some((each) => isDecoratedShared(unit, each));
    flags.push(!kind.startsWith("storage") ? Flag.Invariant : isShared ? Flag.Volatile : Flag.None);
  }
  for (const [capability, kind] of unnamedAttachments) {
    if (!spirv.capabilities.has(capability)) continue;
    list.push({ kind, name: "", set: 0, binding: 0, count: 1 });
    flags.push(Flag.Invariant);
  }
  return { list, numbers, flags };
}

export function resourceVariable(translator: Translator, next: Handler): Translated | void {
  const { unit, builder } = translator;
  if (translator.type.ir !== Type.BufferPointer) return next(translator);
  unit.types.heldBy(translator.at);
  const resource = unit.shared(findResources).numbers.get(translator.words[translator.at + 2]!)!;
  return builder.emit(
    Op.GetBufferPtr,
    Type.BufferPointer,
    builder.integer(Type.I32, 0),
    undefined,
    undefined,
    resource,
  );
}

/** The pointer to the descriptor that is `count` further on in the same array. */
export function laterDescriptor({ builder, func }: Translator, pointer: Value, count: Value): Value {
  if (func.op(pointer) === Op.GetBufferPtr) {
    const first = func.arg(pointer, 0);
    const isFirst = first === builder.integer(Type.I32, 0);
    const element = isFirst ? count : builder.binary(Op.Add, first, count);
    return builder.emit(Op.GetBufferPtr, Type.BufferPointer, element, undefined, undefined, func.immediate(pointer));
  }
  const distance = withConstant(builder, Op.Shl, builder.resize(Type.I64, count, false), 32);
  const sum = builder.binary(Op.Add, builder.emit(Op.PtrToInt, Type.I64, pointer), distance);
  return builder.emit(Op.IntToPtr, Type.BufferPointer, sum);
}

/** Memory that has no descriptor is decorated on its variable, or on the struct from which an access chain starts. */
function startsInShared({ unit, words, at }: Translator, pointer: number): boolean {
  const { spirv, types } = unit;
  let root = pointer;
  while (chains.includes(spirv.opcode(spirv.definitions[root]!))) root = words[spirv.definitions[root]! + 3]!;
  const type = types.get(spirv.typeOf(root), at);
  return isDecoratedShared(unit, root) || (!type.isUntyped && isDecoratedShared(unit, words[type.at + 3]!));
}

/** The flags of an access at the operand `through`, whose memory operands start at `operand`. */
function accessFlags(translator: Translator, through: number, operand: number): number {
  const { func, unit } = translator;
  const pointer = translator.pointer(through);
  if (translator.texels?.has(pointer)) translator.invalid("only an atomic can use a pointer to a texel");
  if (operand < translator.count && translator.word(operand) & sharedAccesses) return Flag.Volatile;
  if (func.type(pointer) !== Type.BufferPointer)
    return startsInShared(translator, translator.word(through)) ? Flag.Volatile : Flag.None;
  let root = pointer;
  while (func.op(root) === Op.GetElementPtr) root = func.arg(root, 0);
  const { flags } = unit.shared(findResources);
  if (func.op(root) === Op.GetBufferPtr) return flags[func.immediate(root)]!;
  return flags.includes(Flag.Volatile) ? Flag.Volatile : Flag.None;
}

function alignmentOf(translator: Translator, type: SpirvType, operand: number): number {
  const isStated = operand < translator.count && translator.word(operand) & MemoryAccess.Aligned;
  return isStated ? translator.unit.checkAlignment(translator.word(operand + 1), translator.at) : type.alignment;
}

function loadHandles(translator: Translator, pointer: Value): Translated {
  const { builder, type } = translator;
  const leavesEach = type.leafCount / type.descriptors;
  return fromLeaves(translator, type, (_, leaf) => {
    const count = builder.integer(Type.I32, Math.floor(leaf / leavesEach));
    return builder.emit(
      Op.PtrToInt,
      Type.I64,
      leaf < leavesEach ? pointer : laterDescriptor(translator, pointer, count),
    );
  });
}

function storageOf(translator: Translator, operand: number): StorageClass {
  return translator.words[translator.typeOf(operand, SpvOp.TypePointer).at + 2]!;
}

/** Memory whose layout may be explicit, or that other work-items may share. */
const isInMemory = (translator: Translator, operand: number): boolean =>
  translator.typeOf(operand, SpvOp.TypePointer).ir !== Type.PrivatePointer;

function loadFrom(translator: Translator, operand: number, access: number): Translated {
  const pointer = translator.pointer(operand);
  const type = translator.pointeeOf(operand, translator.type);
  const flags = accessFlags(translator, operand, access);
  return load(translator, type, pointer, alignmentOf(translator, type, access), flags);
}

function storeTo(translator: Translator, type: SpirvType, value: Translated): void {
  const pointer = translator.pointer(0);
  const flags = accessFlags(translator, 0, 2);
  if (flags === (Flag.Invariant as number)) translator.invalid("the memory cannot be written", translator.word(0));
  store(translator, type, value, pointer, alignmentOf(translator, type, 2), flags);
}

/** The pointer's own type says how far apart the elements are. */
function pointerChain(inBounds: boolean): Handler {
  return (translator) => {
    const { unit, words } = translator;
    const stride = unit.spirv.findDecoration(words[translator.typeOf(0).at + 1]!, Decoration.ArrayStride);
    return accessChain(translator, translator.pointeeOf(0), true, inBounds, stride === 0 ? undefined : words[stride]);
  };
}

export const resourceInstructions: Interceptors = {
  [SpvOp.Load](translator, next) {
    // A built-in variable has no address until it needs one.
    if (translator.unit.builtIns.has(translator.word(0)) || !isInMemory(translator, 0)) return next(translator);
    if (translator.pointeeOf(0, translator.type).shape !== translator.type.shape)
      translator.invalid("the pointer does not point to the result type", translator.word(0));
    const isHandle = [StorageClass.UniformConstant, StorageClass.TileImageEXT].includes(storageOf(translator, 0));
    return isHandle ? loadHandles(translator, translator.pointer(0)) : loadFrom(translator, 0, 1);
  },
  [SpvOp.Store](translator, next) {
    if (!isInMemory(translator, 0)) return next(translator);
    const type = translator.pointeeOf(0, translator.typeOf(1));
    storeTo(translator, type, translator.translated(1, type));
  },
  // The two sides may have different layouts.
  [SpvOp.CopyMemory](translator) {
    const type = translator.pointeeOf(0);
    if (translator.pointeeOf(1).shape !== type.shape) translator.invalid("the two pointers point to different types");
    storeTo(translator, type, loadFrom(translator, 1, 2));
  },
  [SpvOp.CopyObject](translator, next) {
    const { pointees } = translator.unit;
    const pointee = pointees.get(translator.word(0));
    if (pointee !== undefined) pointees.set(translator.words[translator.at + 2]!, pointee);
    return next(translator);
  },
  [SpvOp.PtrAccessChain]: pointerChain(false),
  [SpvOp.InBoundsPtrAccessChain]: pointerChain(true),
  [SpvOp.ArrayLength](translator) {
    const { builder } = translator;
    const block = translator.pointeeOf(0);
    const member = translator.word(1);
    const array = block.opcode === SpvOp.TypeStruct ? block.members[member] : undefined;
    if (array?.opcode !== SpvOp.TypeRuntimeArray || array.stride === 0)
      return translator.invalid("the member is not a runtime array");
    const size = builder.emit(Op.BufferBytes, Type.I32, translator.value(0, Type.BufferPointer));
    const bytes = withConstant(builder, Op.USubSaturate, size, block.memberOffset(member));
    return builder.resize(translator.type.ir, withConstant(builder, Op.UDiv, bytes, array.stride), false);
  },
};
