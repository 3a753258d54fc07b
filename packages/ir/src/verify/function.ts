import { Cfg } from "../cfg.ts";
import { Dominators } from "../dominators.ts";
import { isPhi } from "../edges.ts";
import { type Block, type Func, type Value, noBlock, noValue } from "../func.ts";
import type { Module } from "../module.ts";
import { Op } from "../op.ts";
import { hasTrait } from "../opcodes.ts";
import { Trait } from "../traits.ts";
import { isValueType, isVector, pointerType } from "../types.ts";
import { instructionFault } from "./instruction.ts";

export type Report = (message: string, value?: Value) => void;

/** Checks the blocks of a function that has some. */
export function checkBody(func: Func, module: Module, report: Report): void {
  const positions = new Int32Array(func.valueBound);
  const predecessors = checkStructure(func, positions, report);
  if (predecessors === undefined) return;
  const cfg = new Cfg(func);
  const dominators = new Dominators(cfg);

  /** The use is at `position` in `block`. */
  function operandFault(operand: Value, block: Block, position: number): string | undefined {
    if (operand <= noValue || operand >= func.valueBound) return "is missing";
    const home = func.block(operand);
    if (home === noBlock) return unplacedFault(func, operand, module);
    if (positions[operand] === 0) return "is in a block that was removed";
    if (!cfg.isReachable(block)) return undefined;
    const dominates =
      home === block ? positions[operand]! < position : cfg.isReachable(home) && dominators.dominates(home, block);
    return dominates ? undefined : "is not defined on every path to this use";
  }

  for (const block of func.blocks) {
    for (let value = func.first(block); value !== noValue; value = func.next(value)) {
      const phi = isPhi(func, value);
      let fault = phi ? incomingFault(func, value, predecessors.get(block)!) : undefined;
      for (let index = 0; fault === undefined && index < func.argCount(value); index++) {
        const from = phi ? func.incomingBlock(value, index) : block;
        fault = operandFault(func.arg(value, index), from, phi ? Infinity : positions[value]!);
        if (fault !== undefined) fault = `operand ${index} ${fault}`;
      }
      if (func.location(value) >>> 0 > module.sourceLines.length) fault ??= "its source line is not in the module";
      fault ??= instructionFault(func, value, module);
      if (fault !== undefined) report(fault, value);
    }
  }
}

/** Numbers the instructions from 1. Gives each block's predecessors, unless the graph is too broken to walk. */
function checkStructure(func: Func, positions: Int32Array, report: Report): Map<Block, Set<Block>> | undefined {
  const predecessors = new Map(func.blocks.map((block) => [block, new Set<Block>()]));
  const fail = (message: string, value?: Value): undefined => {
    report(message, value);
    return undefined;
  };
  if (predecessors.size !== func.blocks.length) return fail("a block is listed twice");
  let position = 0;
  for (const block of func.blocks) {
    let previous = noValue;
    for (let value = func.first(block); value !== noValue; previous = value, value = func.next(value)) {
      if (positions[value] !== 0 || func.block(value) !== block) return fail("it is linked into two places", value);
      positions[value] = ++position;
      if (previous === noValue) continue;
      if (hasTrait(func.op(previous), Trait.Terminator)) return fail("it follows its block's terminator", value);
      if (isPhi(func, value) && !isPhi(func, previous)) return fail("phis must come first in a block", value);
    }
    if (previous === noValue) return fail("a block is empty");
    if (!hasTrait(func.op(previous), Trait.Terminator)) return fail("its block has no terminator", previous);
    for (const successor of func.successors(block)) {
      if (successor === func.entry) return fail("it leads to the entry block", previous);
      if (!predecessors.has(successor)) return fail("it leads to a block that is not in the function", previous);
      predecessors.get(successor)!.add(block);
    }
  }
  return predecessors;
}

function incomingFault(func: Func, phi: Value, predecessors: ReadonlySet<Block>): string | undefined {
  if (func.block(phi) === func.entry) return "the entry block cannot have phis";
  const seen = new Set<Block>();
  for (let index = 0; index < func.argCount(phi); index++) {
    if (!predecessors.has(func.incomingBlock(phi, index))) return `operand ${index} comes from no predecessor`;
    seen.add(func.incomingBlock(phi, index));
  }
  if (seen.size === predecessors.size && seen.size === func.argCount(phi)) return undefined;
  return `it needs one operand for each of its block's ${predecessors.size} predecessors`;
}

function unplacedFault(func: Func, operand: Value, module: Module): string | undefined {
  const type = func.type(operand);
  switch (func.op(operand)) {
    case Op.Constant:
      return isValueType(type) && !isVector(type) ? undefined : "is a constant that is no scalar";
    case Op.Undef:
      return undefined;
    case Op.Parameter:
      return func.parameters[func.immediate(operand)] === operand ? undefined : "is a parameter that was removed";
    case Op.GlobalAddress: {
      const global = module.globals[func.immediate(operand)];
      if (global === undefined) return "is the address of no global";
      return type === pointerType(global.space) ? undefined : `is not in the address space of ${global.name}`;
    }
    default:
      return "is an instruction that is in no block";
  }
}
