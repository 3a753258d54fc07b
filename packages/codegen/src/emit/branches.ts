import { InstructionOption, Opcode } from "@spv2gen/machine";
import { type Layout, nowhere } from "../flow/layout.ts";
import { type Guard, Mode } from "../virtual/step.ts";
import type { Emitter } from "./emitter.ts";
import { clearFlag } from "./shuffles.ts";
import { Label } from "./stream.ts";

/** The jumps and joins of one routine. An edge that parks lanes is a `goto`; any other is a plain jump. */
export class Branches {
  readonly #emitter: Emitter;
  readonly #layout: Layout;
  readonly #labels: Label[];

  constructor(emitter: Emitter, layout: Layout) {
    this.#emitter = emitter;
    this.#layout = layout;
    this.#labels = layout.blocks.map(() => new Label());
  }

  startBlock(block: number): void {
    const { stream } = this.#emitter;
    stream.place(this.#labels[block]!);
    if (!this.#layout.isJoin[block]) return;
    // If no lane wakes here, the thread goes on to where some may be waiting.
    const next = this.#labels[this.#layout.nextJoin[block]!] ?? new Label();
    stream.jump(this.#emitter.begin(Opcode.Join, Mode.None, this.#emitter.plan.lanes, 0), next, next);
    if (this.#layout.nextJoin[block] === this.#labels.length) stream.place(next);
  }

  endBlock(block: number, guard: Guard): void {
    const layout = this.#layout;
    const far = layout.far[block]!;
    const near = layout.near[block]!;
    if (far === nowhere) this.#edge(block, near, Mode.None);
    else if (!layout.isLatch(block)) {
      this.#edge(block, far, guard);
      this.#edge(block, near, Mode.None);
    } else if (!layout.branchDiverges[block]) {
      this.#edge(block, near, guard ^ Mode.Inverted);
      this.#edge(block, far, Mode.None);
    } else if (far === block + 1) this.#goBack(block, near, guard ^ Mode.Inverted);
    else {
      this.#edge(block, far, guard);
      this.#edge(block, near, Mode.None);
    }
  }

  /** The lanes that do not go back wait at the next instruction. */
  #goBack(block: number, header: number, guard: Guard): void {
    const goto = this.#emitter.begin(Opcode.Goto, guard, this.#emitter.plan.lanes, 0);
    goto.options |= InstructionOption.BranchControl;
    // A routine that never ends may have nothing after its last loop.
    const after = this.#labels[block + 1] ?? this.#labels[header]!;
    this.#emitter.stream.jump(goto, this.#labels[header]!, after, this.#labels[header]);
  }

  /** Where a forward `goto` takes the lanes whose predicate fails, one that takes them all needs a flag of zeros. */
  #forwardGuard(guard: Guard): Guard {
    if (this.#emitter.device.gotoJumpsOnTrue) return guard;
    if (guard !== Mode.None) return guard ^ Mode.Inverted;
    clearFlag(this.#emitter, 0);
    return Mode.Guarded;
  }

  #edge(block: number, target: number, guard: Guard): void {
    const emitter = this.#emitter;
    const layout = this.#layout;
    const label = this.#labels[target]!;
    if (target === block + 1 && guard === Mode.None) return;
    if (layout.parks(block, target)) {
      const whenNoneLeft = this.#labels[Math.min(target, layout.nextJoin[block]!)]!;
      const goto = emitter.begin(Opcode.Goto, this.#forwardGuard(guard), emitter.plan.lanes, 0);
      emitter.stream.jump(goto, whenNoneLeft, whenNoneLeft, label);
    } else if (emitter.device.hasFusedUnits && target <= block) this.#goBack(block, target, guard);
    else emitter.stream.jump(emitter.begin(Opcode.Jmpi, guard | Mode.Scalar, 1, 0), label, label);
  }
}
