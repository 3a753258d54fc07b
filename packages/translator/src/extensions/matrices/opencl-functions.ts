/** OpenCL C's matrix and 2D block functions, which SPIRV-LLVM-Translator leaves as imports. */
import { NumberKind, Type, elementType } from "@spv2gen/ir";
import type { Handler } from "../../translator.ts";
import { BlockAction, transferBlocks } from "./block-io.ts";
import { type Element, bfloat, elementOf, half, multiplyFragments, tensorFloat } from "./fragments.ts";
import { commonLanes, requiredLanes } from "./lanes.ts";

const productName = /^intel_sub_group_([iu][248]|b?f16|tf32)_([iu][248]|b?f16|tf32)_matrix_mad_k(\d+)$/;
const blockName =
  /^intel_sub_group_2d_block_(read|read_transform|read_transpose|prefetch|write)_(\d+)b_(\d+)r(\d+)x(\d+)c$/;
/** In the order of `BlockAction`. */
const actionNames = ["read", "read_transform", "read_transpose", "prefetch", "write"];

function elementNamed(name: string): Element {
  if (name.length > 2) return name === "f16" ? half : name === "bf16" ? bfloat : tensorFloat;
  return { bits: Number(name[1]), kind: name.startsWith("i") ? NumberKind.Signed : NumberKind.Unsigned };
}

function product(left: string, right: string, depth: number): Handler {
  return (translator) => {
    if (translator.count !== 3) translator.invalid("a matrix product takes 3 arguments");
    const { ir } = translator.type;
    const sums = left === "bf16" && elementType(ir) === Type.I16 ? bfloat : elementOf(ir, true);
    return multiplyFragments(translator, 0, depth, [elementNamed(left), elementNamed(right), sums, sums]);
  };
}

function transfer(action: BlockAction, [bits = 0, height = 0, width = 0, count = 0]: readonly number[]): Handler {
  return (translator) => {
    const expected = action === BlockAction.Prefetch ? 5 : 6;
    if (translator.count !== expected) translator.invalid(`this 2D block function takes ${expected} arguments`);
    const lanes = requiredLanes(translator) ?? commonLanes;
    transferBlocks(translator, { action, elementBytes: bits / 8, width, height, count, lanes, base: 0, own: 5 });
  };
}

/** By a function's name, without its mangling. */
export function matrixFunction(name: string): Handler | undefined {
  const [, left, right, depth] = productName.exec(name) ?? [];
  if (left !== undefined) return product(left, right!, Number(depth));
  const [, action, ...sizes] = blockName.exec(name) ?? [];
  return action === undefined ? undefined : transfer(actionNames.indexOf(action), sizes.map(Number));
}
