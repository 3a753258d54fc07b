import { lower } from "@spv2gen/genisa";
import { findDevice } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { checkAllocation } from "../src/check/allocation.ts";
import { analyzeFlow } from "../src/flow/flow.ts";
import { allocateUnit } from "../src/unit.ts";
import { Shape } from "../src/virtual/ref.ts";
import { Mode, Pseudo } from "../src/virtual/step.ts";
import { kernelOf } from "./run.ts";

const device = findDevice("bmg");

function allocated(body: string, registerBudget?: number) {
  const {
    kernels: [kernel],
  } = lower(device, { optimize: false }).run(kernelOf(body));
  const flow = analyzeFlow(kernel.func);
  const context = { device, verify: true, symbolNames: [], flowOf: () => flow, simd: 16, registerBudget };
  const [routine] = allocateUnit({ ...kernel, name: "k", info: kernel.func.kernel, roots: [0] }, context).routines;
  routine.clobbers.laneUnits.fill(1);
  return { code: routine.code, check: () => checkAllocation(routine, () => routine.clobbers) };
}

const slotsOf = (code, step) =>
  Array.from({ length: code.endSlot(step) - code.resultSlot(step) }, (_, index) => code.resultSlot(step) + index);

/** Gives a temp another register everywhere. */
function relocate(code, temp, place) {
  for (const slot of code.sequence.flatMap((step) => slotsOf(code, step)))
    if (code.tempAt(slot) === temp) code.setPlace(slot, place);
}

/** `%kept` is read only on the side that waits; the other side makes a 32-bit value, then a 64-bit one. */
const branching = `
  %id = call i32 @GenISA_DCL_SystemValue.LocalId()
  %kept = xor i32 %id, 21
  %c = icmp ult i32 %id, 5
  br i1 %c, label %first, label %second
first:
  %narrow = xor i32 %id, 22
  %wide = sitofp i32 %narrow to double
  store double %wide, ptr addrspace(1) %out, align 8
  br label %done
second:
  store i32 %kept, ptr addrspace(1) %out, align 4
  br label %done
done:
  ret void`;

function tempsOfBranching(code) {
  const resultOf = (wanted) => code.tempAt(code.resultSlot(code.sequence.find(wanted)));
  const xorWith = (bits) => (step) =>
    code.sourceCount(step) === 2 && code.data(code.tempAt(code.sourceSlot(step) + 1)) === bits;
  const isWide = (step) =>
    code.resultCount(step) === 1 && code.shape(code.tempAt(code.resultSlot(step))) === Shape.Lanes64;
  return { kept: resultOf(xorWith(21)), narrow: resultOf(xorWith(22)), wide: resultOf(isWide) };
}

test("a parked lane's register may be shared with a value of the same layout", () => {
  const { code, check } = allocated(branching);
  const { kept, narrow } = tempsOfBranching(code);
  relocate(code, kept, 40);
  relocate(code, narrow, 40);
  expect(check).not.toThrow();
});

test("but not with a 64-bit value", () => {
  const { code, check } = allocated(branching);
  const { kept, wide } = tempsOfBranching(code);
  relocate(code, kept, 40);
  relocate(code, wide, 40);
  expect(check).toThrow(`does not find t${kept} in unit 40`);
});

const count = 24;
const indices = Array.from({ length: count }, (_, index) => index);
/** More values than registers go round a loop, each taking its neighbour's place. */
const rotating = `
  %id = call i32 @GenISA_DCL_SystemValue.LocalId()
  ${indices.map((index) => `%start${index} = xor i32 %id, ${index + 1}`).join("\n")}
  br label %loop
loop:
  ${indices.map((index) => `%v${index} = phi i32 [ %start${index}, %entry ], [ %v${(index + 1) % count}, %loop ]`).join("\n")}
  %seen = load volatile i32, ptr addrspace(1) %out, align 4
  %again = icmp ult i32 %seen, %v0
  br i1 %again, label %loop, label %done
done:
  ${indices.map((index) => `store volatile i32 %v${index}, ptr addrspace(1) %out, align 4`).join("\n")}
  ret void`;

test("each spill, reload and copy from a crowded loop on is missed when it is gone", () => {
  const { code, check } = allocated(rotating, 18);
  const whole = code.sequence;
  const header = whole.findIndex((step) => code.operation(step) === Pseudo.Label && code.detail(step) === 1);
  const moves = whole.slice(header).filter((step) => code.mode(step) & Mode.Moves);
  expect(new Set(moves.map((step) => code.operation(step)))).toContain(Pseudo.Spill);
  const unnoticed = moves.filter((move) => {
    code.sequence = whole.filter((step) => step !== move);
    try {
      check();
      return true;
    } catch (error) {
      return !error.message.includes("wrong allocation");
    }
  });
  expect(unnoticed).toEqual([]);
});
