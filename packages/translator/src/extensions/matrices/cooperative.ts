/** Which instruction of the three matrix designs does what. */
import { CooperativeMatrixOperands as Operands, CooperativeMatrixUse as Use, SpvOp } from "@spv2gen/headers";
import type { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import type { Hooks, Interceptor } from "../extension.ts";
import { applyFunction } from "./apply-function.ts";
import * as elements from "./matrix-elements.ts";
import { loadMatrix, packedRight, prefetchMatrix, storeMatrix } from "./matrix-memory.ts";
import { multiplyMatrices } from "./matrix-product.ts";
import { Interpretation, declareMatrix } from "./matrix-types.ts";

/** The values of a type's operands after its component. */
function constantsOf(unit: Unit, { at }: SpirvType): number[] {
  return Array.from(unit.spirv.words.subarray(at + 3, unit.spirv.next(at)), (id) => unit.constantInteger(id, at));
}

/** The core instructions that take a matrix of any design. */
export function compositeHooks(): Hooks {
  const componentwise = [
    [SpvOp.SNegate, SpvOp.FNegate, SpvOp.IAdd, SpvOp.FAdd, SpvOp.ISub, SpvOp.FSub, SpvOp.IMul, SpvOp.FMul],
    [SpvOp.SDiv, SpvOp.UDiv, SpvOp.FDiv, SpvOp.Bitcast, SpvOp.UConvert, SpvOp.SConvert, SpvOp.FConvert],
    [SpvOp.ConvertFToU, SpvOp.ConvertFToS, SpvOp.ConvertSToF, SpvOp.ConvertUToF],
    [SpvOp.ConvertFToBF16INTEL, SpvOp.ConvertBF16ToFINTEL, SpvOp.RoundFToTF32INTEL],
  ].flat();
  return {
    variesWithSubgroupSize: true,
    instructions: {
      ...Object.fromEntries(componentwise.map((opcode) => [opcode, elements.onComponents])),
      [SpvOp.MatrixTimesScalar]: elements.timesScalar,
      [SpvOp.CompositeConstruct]: elements.construct,
      [SpvOp.CompositeExtract]: elements.compositeExtract,
      [SpvOp.CompositeInsert]: elements.compositeInsert,
      [SpvOp.VectorExtractDynamic]: elements.extractDynamic,
      [SpvOp.VectorInsertDynamic]: elements.insertDynamic,
    },
  };
}

export function cooperativeHooks(unit: Unit): Hooks {
  return {
    types: {
      [SpvOp.TypeCooperativeMatrixKHR](type) {
        const [scope = 0, rows = 0, columns = 0, use = 0] = constantsOf(unit, type);
        declareMatrix(unit, type, { scope, rows, columns, use, interpretation: Interpretation.None });
      },
    },
    instructions: {
      [SpvOp.CooperativeMatrixLoadKHR]: loadMatrix({ layout: 1, stride: 2 }),
      [SpvOp.CooperativeMatrixStoreKHR]: storeMatrix(1, { layout: 2, stride: 3 }),
      [SpvOp.CooperativeMatrixMulAddKHR]: (translator) =>
        multiplyMatrices(translator, translator.count > 3 ? translator.word(3) : 0),
      [SpvOp.CooperativeMatrixLengthKHR](translator) {
        // SPIRV-LLVM-Translator has also named a matrix here, in place of its type.
        const id = translator.word(0);
        return elements.lengthResult(translator, unit.types.get(unit.spirv.typeOf(id) || id, translator.at));
      },
    },
  };
}

/** The first form of the older type need not have a use. This guess decides only how fast its products are. */
function likelyUse(unit: Unit, type: SpirvType, layout: number): Use {
  if (layout === packedRight) return Use.MatrixBKHR;
  return unit.types.peek(unit.spirv.words[type.at + 2]!, type.at).bytes < 4 ? Use.MatrixAKHR : Use.MatrixAccumulatorKHR;
}

function olderProduct(signedFactors: number): Interceptor {
  const signedSums = Operands.MatrixCSignedComponentsKHR | Operands.MatrixResultSignedComponentsKHR;
  return (translator) => multiplyMatrices(translator, signedFactors | signedSums);
}

export function jointHooks(unit: Unit): Hooks {
  const { MatrixASignedComponentsKHR: signedLeft, MatrixBSignedComponentsKHR: signedRight } = Operands;
  return {
    types: {
      [SpvOp.TypeJointMatrixINTEL](type) {
        const [rows = 0, columns = 0, layout = 0, scope = 0, stated = -1, interpretation = 0] = constantsOf(unit, type);
        const use = stated in Use ? stated : likelyUse(unit, type, layout);
        declareMatrix(unit, type, { rows, columns, scope, use, interpretation });
      },
      [SpvOp.TypeJointMatrixINTELv2](type) {
        const [rows = 0, columns = 0, scope = 0, use = 0, interpretation = 0] = constantsOf(unit, type);
        declareMatrix(unit, type, { rows, columns, scope, use, interpretation });
      },
    },
    instructions: {
      [SpvOp.CooperativeMatrixLoadCheckedINTEL]: loadMatrix({ offsets: 1, layout: 3, sizes: 4, stride: 6 }),
      [SpvOp.CooperativeMatrixStoreCheckedINTEL]: storeMatrix(3, { offsets: 1, layout: 4, sizes: 5, stride: 7 }),
      [SpvOp.CooperativeMatrixConstructCheckedINTEL]: elements.constructChecked,
      [SpvOp.CooperativeMatrixLoadOffsetINTEL]: loadMatrix({ offsets: 1, layout: 3, stride: 4 }),
      [SpvOp.CooperativeMatrixStoreOffsetINTEL]: storeMatrix(3, { offsets: 1, layout: 4, stride: 5 }),
      [SpvOp.CooperativeMatrixGetElementCoordINTEL]: elements.coordinate,
      [SpvOp.CooperativeMatrixApplyFunctionINTEL]: applyFunction,
      [SpvOp.CooperativeMatrixPrefetchINTEL]: prefetchMatrix,
      [SpvOp.JointMatrixLoadINTEL]: loadMatrix({ stride: 1, layout: 2, stridesInComponents: true }),
      [SpvOp.JointMatrixStoreINTEL]: storeMatrix(1, { stride: 2, layout: 3, stridesInComponents: true }),
      [SpvOp.JointMatrixMadINTEL]: olderProduct(signedLeft | signedRight),
      [SpvOp.JointMatrixSUMadINTEL]: olderProduct(signedLeft),
      [SpvOp.JointMatrixUSMadINTEL]: olderProduct(signedRight),
      [SpvOp.JointMatrixUUMadINTEL]: olderProduct(0),
      [SpvOp.JointMatrixWorkItemLengthINTEL]: (translator) => elements.lengthResult(translator, translator.typeOf(0)),
    },
  };
}
