/** A shader's types. Decorations give the layout where there are any; a value is aligned only as its scalars are. */
import { Decoration, SpvOp } from "@spv2gen/headers";
import { isFloat, isVector } from "@spv2gen/ir";
import type { Hooks } from "../extensions/extension.ts";
import { SpirvType } from "../types.ts";
import type { Unit } from "../unit.ts";

const variantOf = (type: SpirvType): SpirvType =>
  Object.assign(new SpirvType(type.at, type.opcode), type, { leaves: undefined, isVariant: true });

/** A matrix, or an array of them, as a struct's member lays it out. */
function withMatrixLayout(type: SpirvType, stride: number, isRowMajor: boolean): SpirvType {
  const arrays: SpirvType[] = [];
  let inner = type;
  for (; inner.opcode === SpvOp.TypeArray || inner.opcode === SpvOp.TypeRuntimeArray; inner = inner.member(0))
    arrays.push(inner);
  if (inner.opcode !== SpvOp.TypeMatrix) return type;
  const column = inner.member(0);
  let result = variantOf(inner);
  result.stride = isRowMajor ? column.stride : stride;
  result.bytes = stride * (isRowMajor ? column.length : inner.length);
  if (isRowMajor) result.members = [Object.assign(variantOf(column), { stride })];
  for (const array of arrays.reverse()) result = Object.assign(variantOf(array), { members: [result] });
  return result;
}

export function shaderTypes(unit: Unit): NonNullable<Hooks["types"]> {
  const { spirv, types } = unit;
  const { words } = spirv;
  const idOf = (type: SpirvType): number => words[type.at + 1]!;

  const array = (type: SpirvType, next: () => void): void => {
    next();
    const stride = spirv.findDecoration(idOf(type), Decoration.ArrayStride);
    type.descriptors = type.member(0).descriptors * Math.max(type.length, 1);
    if (stride === 0) return;
    type.stride = words[stride]!;
    type.bytes = type.stride * type.length;
  };
  const descriptor = (type: SpirvType, next: () => void): void => {
    next();
    type.descriptors = 1;
  };

  return {
    [SpvOp.TypeVector](type, next) {
      next();
      if (type.problem !== undefined) return;
      type.alignment = type.stride;
      type.bytes = type.stride * type.length;
    },
    [SpvOp.TypeMatrix](type) {
      types.describeArray(type, words[type.at + 3]!);
      const column = type.member(0);
      if (type.problem === undefined && (!isVector(column.ir) || !isFloat(column.ir) || type.length < 2))
        unit.refuse("invalid", "a matrix has two or more columns, which are vectors of floats", type.at);
    },
    [SpvOp.TypeArray]: array,
    [SpvOp.TypeRuntimeArray]: array,
    [SpvOp.TypeImage]: descriptor,
    [SpvOp.TypeSampler]: descriptor,
    [SpvOp.TypeSampledImage]: descriptor,
    [SpvOp.TypeStruct](type, next) {
      next();
      const id = idOf(type);
      const isBlock = spirv.findDecoration(id, Decoration.Block) || spirv.findDecoration(id, Decoration.BufferBlock);
      type.descriptors = Number(isBlock !== 0);
      const offsets = type.members.map((_, member) => spirv.findDecoration(id, Decoration.Offset, member));
      if (offsets.length === 0 || offsets.includes(0)) return;
      type.offsets = offsets.map((at) => words[at]!);
      type.members = type.members.map((member, index) => {
        const stride = spirv.findDecoration(id, Decoration.MatrixStride, index);
        const isRowMajor = spirv.findDecoration(id, Decoration.RowMajor, index) !== 0;
        return stride === 0 ? member : withMatrixLayout(member, words[stride]!, isRowMajor);
      });
      type.bytes = type.members.reduce((end, member, index) => Math.max(end, type.offsets[index]! + member.bytes), 0);
    },
  };
}
