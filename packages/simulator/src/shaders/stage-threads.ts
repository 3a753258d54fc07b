/** What the threads of all graphics stages have in common. */
import type { Device, ShaderState } from "@spv2gen/machine";
import { alignUp, refuse } from "@spv2gen/stage";
import type { Accesses } from "../accesses.ts";
import { barrierIdOf, heapAddress, startAnyThread } from "../driver/thread-header.ts";
import { Group, type Progress } from "../group.ts";
import { Region } from "../memory.ts";
import { generalBytes } from "../registers.ts";
import type { Resources } from "../resources.ts";
import type { Thread } from "../thread.ts";

export interface BoundStage {
  readonly resources: Resources;
  readonly shader: ShaderState;
  readonly pushed: Uint8Array;
}

export interface StageWork {
  readonly lanes: number;
  /** Fills in the stage's own payload. */
  load(thread: Thread): void;
  describe(thread: Thread, lane: number): string;
  readonly watch?: (accesses: Accesses) => void;
}

export interface StageShape {
  /** The registers that come before the pushed ranges, and those that follow them. */
  readonly fixedRegisters: number;
  readonly inputRegisters: number;
  readonly threads?: number;
  readonly barrierWord?: number;
}

export class StageThreads {
  readonly device: Device;
  /** The register byte at which what is read from the URB starts. */
  readonly inputStart: number;
  readonly #pushed: Uint8Array;
  readonly #pushedStart: number;
  readonly #group: Group;
  readonly #progress: Progress;

  constructor(stage: BoundStage, units: Pick<Resources, "urb" | "fragments">, shape: StageShape, progress: Progress) {
    const { resources, shader, pushed } = stage;
    const { device, kernel } = resources;
    const { dispatchStart = 0 } = shader;
    const invalid = (message: string): never => refuse("invalid", message, { function: kernel.name });
    this.device = device;
    this.#pushed = pushed;
    this.#pushedStart = dispatchStart * device.registerBytes;
    this.inputStart = this.#pushedStart + alignUp(pushed.length, device.registerBytes);
    if (dispatchStart < shape.fixedRegisters && pushed.length + shape.inputRegisters > 0)
      invalid(`the stage's data starts at r${dispatchStart}, within its ${shape.fixedRegisters} registers of payload`);
    const end = this.inputStart + shape.inputRegisters * device.registerBytes;
    if (end > generalBytes({ device, registerCount: kernel.registerCount }))
      invalid("the stage's payload does not fit in its registers");
    if (units.urb && kernel.simdWidth !== device.simdWidths[0])
      invalid(`${device.name} runs this stage with ${device.simdWidths[0]} lanes, not ${kernel.simdWidth}`);
    if (kernel.payload.length > 0 || kernel.privateBytes)
      invalid("a graphics stage has no arguments or private buffer");
    const { threads = 1, barrierWord = barrierIdOf(device) } = shape;
    const indirectData = new Region("the payload", new Uint8Array(), false, 0, heapAddress);
    this.#group = new Group({ ...resources, ...units }, { threads, indirectData, barrierWord }, progress);
    this.#progress = progress;
  }

  run(work: StageWork): void {
    this.#group.run({
      start: (thread) => {
        startAnyThread(thread, 0, work.lanes, this.#progress.groupsStarted);
        thread.registers.u8.set(this.#pushed, this.#pushedStart);
        work.load(thread);
      },
      describe: (thread, lane) => work.describe(thread, lane),
      watch: work.watch,
    });
  }
}

/** Splits items into those of each thread. */
export function* batches<Item>(items: readonly Item[], size: number): Generator<[batch: Item[], first: number]> {
  for (let first = 0; first < items.length; first += size) yield [items.slice(first, first + size), first];
}
