/** Bitwise operations, on 32-bit integers and on booleans alike. */
import { Op, type Value, isAllOnes } from "@spv2gen/ir";
import { DataType, Modifier, Opcode } from "@spv2gen/machine";
import { type Ref, modified } from "../virtual/ref.ts";
import { Mode } from "../virtual/step.ts";
import { selectNarrowRead } from "./integer.ts";
import type { Selector } from "./selector.ts";

/** The truth tables of `bfn`'s three sources. */
const leafTables = [0xaa, 0xcc, 0xf0];
const allOnes = 0xff;
/** Source 1 where source 0 has ones, and source 2 elsewhere. */
const blendTable = 0xd8;
const tooManyLeaves = -1;
/** How far into the left and right operands a tree is taken, in order of preference. */
const depthChoices = [
  [2, 2],
  [2, 0],
  [0, 2],
  [1, 0],
  [0, 1],
] as const;

const isLogic = (op: Op): boolean => op === Op.And || op === Op.Or || op === Op.Xor;
const combine = (op: Op, left: number, right: number): number =>
  op === Op.And ? left & right : op === Op.Or ? left | right : left ^ right;

export function isNot(selector: Selector, value: Value): boolean {
  return selector.func.op(value) === Op.Xor && isAllOnes(selector.func, selector.func.arg(value, 1));
}

export function selectLogic(selector: Selector, value: Value): void {
  const { func } = selector;
  const op = func.op(value);
  const left = func.arg(value, 0);
  const right = func.arg(value, 1);
  const absorbs = isInnerNode(selector, left) || isInnerNode(selector, right);
  if (absorbs && selector.needs.device.hasBfn && selectTree(selector, value)) return;
  if (op === Op.And && selectNarrowRead(selector, value)) return;
  if (isNot(selector, value)) selector.alu(Opcode.Not, selector.define(value), selector.ref(left));
  else {
    const opcode = op === Op.And ? Opcode.And : op === Op.Or ? Opcode.Or : Opcode.Xor;
    selector.alu(opcode, selector.define(value), logicSource(selector, left), logicSource(selector, right));
  }
}

/** On a logic instruction, the negate bit is a bitwise not. */
function logicSource(selector: Selector, value: Value): Ref {
  if (selector.func.block(value) !== selector.block || !isNot(selector, value)) return selector.ref(value);
  return modified(selector.inRegister(selector.ref(selector.func.arg(value, 0))), Modifier.Negate);
}

function isInnerNode(selector: Selector, value: Value): boolean {
  return isLogic(selector.func.op(value)) && selector.isFoldable(value);
}

const leaves: Value[] = [];

/** Makes one `bfn` of a tree of logic with three distinct leaves. */
function selectTree(selector: Selector, root: Value): boolean {
  const { func } = selector;
  for (let choice = 0; choice < depthChoices.length; choice++) {
    leaves.length = 0;
    const left = truthTable(selector, func.arg(root, 0), depthChoices[choice]![0]);
    const right = left === tooManyLeaves ? left : truthTable(selector, func.arg(root, 1), depthChoices[choice]![1]);
    if (right === tooManyLeaves) continue;
    if (leaves.length < 3) return false;
    const table = combine(func.op(root), left, right);
    selector.alu(
      Opcode.Bfn,
      selector.define(root),
      selector.ref(leaves[0]!),
      selector.ref(leaves[1]!),
      selector.ref(leaves[2]!),
      Mode.None,
      table,
    );
    return true;
  }
  return false;
}

function truthTable(selector: Selector, value: Value, depth: number): number {
  const { func } = selector;
  if (isAllOnes(func, value)) return allOnes;
  const isFree = func.block(value) === selector.block && isNot(selector, value);
  if (isFree && !isNot(selector, func.arg(value, 0))) {
    const inverted = truthTable(selector, func.arg(value, 0), selector.isFoldable(value) ? depth : 0);
    return inverted === tooManyLeaves ? inverted : inverted ^ allOnes;
  }
  if (depth > 0 && isLogic(func.op(value)) && selector.isFoldable(value)) {
    const left = truthTable(selector, func.arg(value, 0), depth - 1);
    const right = left === tooManyLeaves ? left : truthTable(selector, func.arg(value, 1), depth - 1);
    return right === tooManyLeaves ? right : combine(func.op(value), left, right);
  }
  const known = leaves.indexOf(value);
  if (known >= 0) return leafTables[known]!;
  return leaves.length === 3 ? tooManyLeaves : leafTables[leaves.push(value) - 1]!;
}

export function selectBitScan(selector: Selector, value: Value, opcode: Opcode, sourceType = DataType.UD): void {
  selector.alu(opcode, selector.define(value), selector.as(selector.func.arg(value, 0), sourceType));
}

export function selectBitField(selector: Selector, value: Value): void {
  const { func } = selector;
  const type = func.op(value) === Op.SBitFieldExtract ? DataType.D : DataType.UD;
  const source = (index: number): Ref => selector.inRegister(selector.as(func.arg(value, index), type));
  const dst = selector.define(value, type);
  if (func.op(value) !== Op.BitFieldInsert) {
    selector.alu(Opcode.Bfe, dst, source(0), source(1), source(2));
    return;
  }
  const width = selector.smallConstant(func.arg(value, 0));
  if (width !== undefined && selector.smallConstant(func.arg(value, 1)) === 0 && selector.needs.device.hasBfn) {
    selector.alu(
      Opcode.Bfn,
      dst,
      selector.immediate(type, ~(-1 << width)),
      source(2),
      source(3),
      Mode.None,
      blendTable,
    );
    return;
  }
  const mask = selector.tempLike(dst, type);
  selector.alu(Opcode.Bfi1, mask, source(0), source(1));
  selector.alu(Opcode.Bfi2, dst, mask, source(2), source(3));
}
