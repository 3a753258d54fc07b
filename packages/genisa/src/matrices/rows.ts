/** Lowers the matrix rows, and gives each kernel the subgroup size that they were made for. */
import {
  type Func,
  type Module,
  Op,
  Type,
  type Value,
  bitsOf,
  elementType,
  lengthOf,
  opName,
  productFormsOf,
  storedPieces,
  tileAccessOf,
} from "@spv2gen/ir";
import { type Device, LscOperation, lscOperationOf } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import type { Emitter } from "../emitter.ts";
import { requestedCaching } from "../hints.ts";
import { elementsOf } from "../memory/access.ts";
import type { Survey } from "../survey.ts";
import { loadTile, prefetchTile, storeTile } from "./blocks.ts";
import { multiplyBySums } from "./sums.ts";
import { multiplyOnArray, suitsSystolicArray } from "./systolic.ts";

/** The attribute of an exported function that must run with a certain subgroup size. */
const requiredLanesAttribute = "spv2gen-subgroup-size";

export function lowerMatrixRow(emitter: Emitter, value: Value): Value {
  const { func } = emitter;
  const op = func.op(value);
  if (op === Op.RequireLanes) return emitter.nothing();
  const piece = elementType(func.type(value));
  const piecesOf = (vector: Value): Value[] => elementsOf(emitter, vector).map((element) => element.value);
  const malformed = (): never =>
    refuse("invalid", "the constants describe no matrices of these types", {
      function: func.name,
      instruction: opName(op),
    });
  if (op === Op.MatrixProduct) {
    const forms = productFormsOf(func, value) ?? malformed();
    const [left, right, addend] = [0, 1, 2].map((index) => piecesOf(func.arg(value, index)));
    const multiply = suitsSystolicArray(emitter.device, forms) ? multiplyOnArray : multiplyBySums;
    return emitter.vector(multiply(emitter, forms, { left: left!, right: right!, addend: addend! }, piece));
  }
  const access = tileAccessOf(func, value) ?? malformed();
  const caching = requestedCaching(emitter.device, func, value, op !== Op.MatrixStore);
  if (op === Op.MatrixLoad) return emitter.vector(loadTile(emitter, access, piece, caching));
  if (op === Op.MatrixStore) storeTile(emitter, access, piecesOf(storedPieces(func, value)), caching);
  else prefetchTile(emitter, access, caching);
  return emitter.nothing();
}

/** Whether an instruction is one of the rows that lowering makes of those, in a form that the device has. */
export function isLoweredMatrixRow(device: Device, func: Func, value: Value): boolean {
  const op = func.op(value);
  const type = func.type(value);
  const typeAt = (index: number): Type => func.type(func.arg(value, index));
  switch (op) {
    case Op.PackLanes:
      return bitsOf(typeAt(0)) >= 8 && bitsOf(typeAt(0)) * lengthOf(typeAt(0)) === 32;
    case Op.UnpackLanes:
      return (type === Type.I8 || type === Type.I16) && func.immediate(value) >>> 0 < 32 / bitsOf(type);
    case Op.Dpas:
      return device.hasSystolic && [type, typeAt(0), typeAt(1), typeAt(2)].every((image) => bitsOf(image) === 32);
    case Op.RoundToTensorFloat:
      return device.hasTensorFloat32 && type === Type.F32;
    case Op.Dp4aSs:
    case Op.Dp4aSu:
    case Op.Dp4aUs:
    case Op.Dp4aUu:
      return device.hasDp4a && type === Type.I32;
    case Op.BlockRead:
    case Op.BlockWrite:
    case Op.BlockPrefetch: {
      const wanted = op === Op.BlockWrite ? LscOperation.StoreBlock2d : LscOperation.LoadBlock2d;
      return device.has2dBlockMessages && lscOperationOf(func.immediate(value)) === wanted;
    }
    default:
      return op === Op.BlockSurface && device.has2dBlockMessages;
  }
}

/** A kernel or an exported function takes on the subgroup size of the matrices that it reaches. */
export function requireSubgroupSizes(module: Module, surveys: readonly Survey[]): void {
  if (surveys.every(({ matrixLanes }) => matrixLanes.size === 0)) return;
  module.functions.forEach((func, root) => {
    if (!func.kernel && func.linkage !== "export") return;
    const reached = new Set([root]);
    for (const index of reached) for (const callee of surveys[index]!.callees) reached.add(callee);
    const sizes = new Set([...reached].flatMap((index) => [...surveys[index]!.matrixLanes]));
    const [size] = sizes;
    if (size === undefined) return;
    sizes.add(func.kernel?.requiredSubgroupSize ?? size);
    if (sizes.size > 1)
      refuse(
        "invalid",
        `its matrices or messages and its subgroups need the sizes ${[...sizes].join(" and ")} at once`,
        {
          function: func.name,
        },
      );
    if (func.kernel) func.kernel = { ...func.kernel, requiredSubgroupSize: size };
    else func.attributes.set(requiredLanesAttribute, String(size));
  });
}

/** The exports of a library are compiled together, so they have one subgroup size. */
export function requiredSizeOfExports(functions: readonly Func[]): { requiredSubgroupSize?: number } {
  const [size, other] = new Set(functions.flatMap(({ attributes }) => attributes.get(requiredLanesAttribute) ?? []));
  if (other !== undefined)
    refuse("unsupported", `the exported functions need the subgroup sizes ${size} and ${other} at once`);
  return size === undefined ? {} : { requiredSubgroupSize: Number(size) };
}
