import { type Func, Immediate, type Module, Op, type Value, immediateKindOf, isPointer, noValue } from "@spv2gen/ir";
import { underlyingObject } from "../memory/alias.ts";
import { isEntry } from "../remove-unused.ts";
import { callsIn, inlineCalls } from "./splice.ts";

// Budgets, in instructions.
/** A body this small costs no more than calling it. */
const tinySize = 40;
/** Calls would take much of the time of a body this small, so only the caller's budget limits its copies. */
const smallSize = 160;
/** The copies of one callee in one caller. */
const calleeBudget = 16_000;
/** The same, when a call passes the address of an alloca, which inlining may free. */
const favouredBudget = 24_000;
const callerBudget = 60_000;
/** All copies in a module may come to this, and `moduleGrowth` times the module's own size. */
const moduleBudget = 200_000;
const moduleGrowth = 8;
/** The size that a caller may reach with callees that have to be inlined. */
const requiredBudget = 1 << 18;
/** The same two for those, so that calls which double at each level cannot make a small module huge. */
const requiredModuleBudget = 1 << 19;
const requiredGrowth = 32;

interface Summary {
  readonly size: number;
  /** An image or a sampler has to be traced to a kernel's argument, so no call may pass it. */
  readonly usesImages: boolean;
  /** Whether it calls a function that was still unfinished, such as itself. */
  readonly recurses: boolean;
}

export const isImageOp = (op: Op): boolean =>
  immediateKindOf(op) === Immediate.ImageShape || immediateKindOf(op) === Immediate.ImageProperty;

/**
 * Decides what is inlined. A function with one call site is absorbed by its caller as it stands, so a deep chain is copied
 * once. The others are finished bottom-up, and copied only when they are as simple as they get.
 */
export class Inliner {
  /** The functions to finish, callees first. */
  readonly order: number[] = [];
  readonly #module: Module;
  readonly #callees: number[][];
  readonly #sites: Int32Array;
  readonly #summaries: (Summary | undefined)[];
  readonly #onlyRequired: boolean;
  #budget = moduleBudget;
  #requiredBudget = requiredModuleBudget;

  /** Every function must be reachable. With `onlyRequired`, it inlines only what has to be. */
  constructor(module: Module, onlyRequired: boolean) {
    this.#module = module;
    this.#onlyRequired = onlyRequired;
    this.#callees = module.functions.map((func) => callsIn(func).map((call) => func.immediate(call)));
    this.#sites = new Int32Array(module.functions.length);
    this.#summaries = module.functions.map(() => undefined);
    for (const callees of this.#callees) for (const callee of callees) this.#sites[callee]!++;
    const size = module.functions.reduce((sum, func) => sum + func.valueBound, 0);
    this.#budget += moduleGrowth * size;
    this.#requiredBudget += requiredGrowth * size;
    this.#findOrder();
  }

  #isAbsorbed(index: number): boolean {
    const func = this.#module.functions[index]!;
    const isWanted = func.inlining === "always" || (func.inlining === "default" && !this.#onlyRequired);
    return isWanted && this.#sites[index] === 1 && !isEntry(func) && func.blocks.length > 0;
  }

  #findOrder(): void {
    const { functions } = this.#module;
    const visitedCalls = new Int32Array(functions.length).fill(-1);
    const path: number[] = [];
    const enter = (index: number): void => {
      if (visitedCalls[index] === -1) path.push(index);
      visitedCalls[index] = Math.max(0, visitedCalls[index]!);
    };
    for (let root = 0; root < functions.length; root++) {
      if (isEntry(functions[root]!)) enter(root);
      while (path.length > 0) {
        const index = path.at(-1)!;
        const callee = this.#callees[index]![visitedCalls[index]!++];
        if (callee !== undefined) enter(callee);
        else if (!this.#isAbsorbed(path.pop()!) && functions[index]!.blocks.length > 0) this.order.push(index);
      }
    }
  }

  expand(index: number): void {
    const module = this.#module;
    const func = module.functions[index]!;
    if (this.#callees[index]!.length === 0) return;
    inlineCalls(func, module, (callee) => this.#isAbsorbed(callee), true);
    const chosen = this.#choose(func);
    if (chosen.size > 0) inlineCalls(func, module, (callee) => chosen.has(callee), false);
  }

  /** Notes what a finished function's callers need to know. */
  finish(index: number): void {
    if (this.#sites[index] === 0) return;
    const { functions } = this.#module;
    const func = functions[index]!;
    let size = 0;
    let usesImages = false;
    let recurses = false;
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value), size++) {
        usesImages ||= isImageOp(func.op(value));
        if (func.op(value) !== Op.Call) continue;
        const callee = func.immediate(value);
        recurses ||= this.#summaries[callee] === undefined && functions[callee]!.blocks.length > 0;
      }
    this.#summaries[index] = { size, usesImages, recurses };
  }

  /** All of a callee's calls in one caller are inlined, or none. The cheapest go first. */
  #choose(func: Func): Set<number> {
    const candidates = new Map<number, { summary: Summary; calls: number; favoured: boolean }>();
    for (const call of callsIn(func)) {
      const callee = func.immediate(call);
      const summary = this.#summaries[callee];
      if (summary === undefined || summary.recurses) continue;
      const candidate = candidates.get(callee) ?? { summary, calls: 0, favoured: false };
      candidates.set(callee, candidate);
      candidate.calls++;
      candidate.favoured ||= passesAlloca(func, call);
    }
    const chosen = new Set<number>();
    let growth = 0;
    const byCost = [...candidates].sort(([, a], [, b]) => a.summary.size * a.calls - b.summary.size * b.calls);
    for (const [callee, { summary, calls, favoured }] of byCost) {
      const { inlining } = this.#module.functions[callee]!;
      const cost = summary.size * calls;
      const isRequired =
        (inlining === "always" || summary.usesImages) &&
        cost <= Math.min(requiredBudget - growth, this.#requiredBudget);
      const share = summary.size <= smallSize ? Infinity : favoured ? favouredBudget : calleeBudget;
      const room = Math.min(share, callerBudget - growth, this.#budget);
      const pays = summary.size <= tinySize || cost <= room;
      if (!isRequired && !(pays && inlining === "default" && !this.#onlyRequired)) continue;
      chosen.add(callee);
      growth += cost;
      this.#budget -= cost;
      if (isRequired) this.#requiredBudget -= cost;
    }
    func.reserve(growth);
    return chosen;
  }
}

function passesAlloca(func: Func, call: Value): boolean {
  for (let index = 0; index < func.argCount(call); index++) {
    const arg = func.arg(call, index);
    if (isPointer(func.type(arg)) && func.op(underlyingObject(func, arg)) === Op.Alloca) return true;
  }
  return false;
}
