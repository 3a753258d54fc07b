import { readZebin } from "@spv2gen/binary/read";
import { type Device, type Kernel, type Program, deviceOfIpVersion } from "@spv2gen/machine";
import { checkLimit, limits, refuse } from "@spv2gen/stage";
import { Code } from "./code.ts";
import { bindArguments } from "./driver/arguments.ts";
import { type Dispatch, dispatchOf } from "./driver/dispatch.ts";
import { blocksOf, geometryOf, groupCountOf, groupIdOf, volumeOf } from "./driver/geometry.ts";
import { LinkedProgram } from "./driver/link.ts";
import { localIdDimensionsOf } from "./driver/local-ids.ts";
import { decodePrintf, newPrintfBuffer } from "./driver/printf.ts";
import { hardwareThreadsOf } from "./driver/thread-header.ts";
import { Group, type Progress } from "./group.ts";
import type { Launch, RunResult } from "./launch.ts";
import { AddressSpace, type Region } from "./memory.ts";
import type { Resources } from "./resources.ts";

interface Prepared {
  readonly resources: Resources;
  readonly dispatches: readonly Dispatch[];
  readonly printfBuffer: Region | undefined;
}

/** A program as the driver holds it after a build. Its variables keep their values from one run to the next. */
export class LoadedProgram {
  readonly program: Program;
  readonly device: Device;
  readonly #linked: LinkedProgram;
  readonly #code = new Map<Kernel, Code>();

  constructor(program: Program) {
    this.program = program;
    this.device = deviceOfIpVersion(program.ipVersion);
    this.#linked = new LinkedProgram(program, this.device);
  }

  /** The kernel of this name, or the only one. */
  kernel(name?: string): Kernel {
    const { kernels } = this.program;
    const found =
      name === undefined ? kernels.length === 1 && kernels[0] : kernels.find((kernel) => kernel.name === name);
    if (found) return found;
    if (kernels.length === 0) refuse("invalid", "the program has no kernels");
    const problem = name === undefined ? "name the kernel to run" : `there is no kernel named ${name}`;
    return refuse("invalid", `${problem}; the kernels are ${kernels.map((kernel) => kernel.name).join(", ")}`);
  }

  /** What the driver would hand to hardware: one dispatch for each size of work-group. Nothing runs. */
  dispatches(launch: Launch): readonly Dispatch[] {
    return this.#prepare(launch).dispatches;
  }

  run(launch: Launch): RunResult {
    const { resources, dispatches, printfBuffer } = this.#prepare(launch);
    const statistics = { instructions: 0, slots: 0, messages: 0, cycles: 0 };
    const { instructionBudget = limits.simulatedInstructions.most, trace, reversed = false } = launch;
    // Every thread runs at least its last instruction.
    const threads = volumeOf(dispatches[0]!.global) / resources.kernel.simdWidth;
    if (threads > instructionBudget)
      refuse("limit", `the launch has more threads than its budget of ${instructionBudget} instructions can run`);
    const progress: Progress = { statistics, instructionBudget, trace, reversed, groupsStarted: 0, threadsStarted: 0 };
    for (const dispatch of reversed ? dispatches.toReversed() : dispatches) {
      const group = new Group(resources, dispatch, progress);
      const count = groupCountOf(dispatch);
      for (let number = 0; number < count; number++)
        group.run(groupIdOf(dispatch, reversed ? count - 1 - number : number));
    }
    return { statistics, printed: printfBuffer ? decodePrintf(printfBuffer, this.#linked.strings) : "" };
  }

  #prepare(launch: Launch): Prepared {
    const { device } = this;
    const linked = this.#linked;
    const kernel = this.kernel(launch.kernel);
    const code = this.#codeOf(kernel);
    const geometry = geometryOf(launch, kernel, device);
    const memory = new AddressSpace(linked.memory);
    const { values, ...bound } = bindArguments(kernel, launch.arguments, memory, device);
    const bindingTable = [...bound.bindingTable];
    for (const row of kernel.payload)
      if ((row.kind === "const_base" || row.kind === "global_base") && row.binding !== undefined)
        bindingTable[row.binding] = row.kind === "const_base" ? linked.constants : linked.globals;
    const privateBytes = (kernel.privateBytes ?? 0) * hardwareThreadsOf(device);
    checkLimit("simulatedBytes", privateBytes, { function: kernel.name });
    const privateMemory = privateBytes > 0 ? memory.map("private memory", new Uint8Array(privateBytes)) : undefined;
    const prints =
      kernel.usesPrintf ||
      kernel.payload.some(({ kind }) => kind === "printf_buffer") ||
      this.program.strings !== undefined;
    const printfBuffer = prints ? memory.map("the printf buffer", newPrintfBuffer()) : undefined;
    const addresses = {
      private_base_stateless: privateMemory?.address ?? 0n,
      printf_buffer: printfBuffer?.address ?? 0n,
      const_base: linked.constants.address,
      global_base: linked.globals.address,
    };
    const { implicitArgumentsVersion = 0 } = this.program;
    const setting = { device, kernel, geometry, memory, values, addresses, implicitArgumentsVersion };
    return {
      resources: {
        device,
        kernel,
        code,
        memory,
        privateMemory,
        divergentBranches: new Set(),
        mathErrorSeed: launch.mathErrorSeed,
        ...bound,
        bindingTable,
      },
      dispatches: blocksOf(geometry).map((block) => dispatchOf(setting, block)),
      printfBuffer,
    };
  }

  #codeOf(kernel: Kernel): Code {
    const { device } = this;
    const { simdWidth, registerCount, scratchBytes = 0, secondScratchBytes = 0 } = kernel;
    const invalid = (what: string): never =>
      refuse("invalid", `${device.name} cannot run a kernel with ${what}`, { function: kernel.name });
    if (!device.simdWidths.includes(simdWidth)) invalid(`${simdWidth} lanes`);
    if (!device.registerCounts.includes(registerCount)) invalid(`${registerCount} registers`);
    if (Math.max(scratchBytes, secondScratchBytes) > device.maxScratchBytes)
      invalid(`more than ${device.maxScratchBytes} bytes of scratch memory`);
    if (kernel.localIdBytes && ![1, 2, 3].includes(localIdDimensionsOf(kernel, device)))
      invalid(`${kernel.localIdBytes} bytes of local ids`);
    if (!this.#code.has(kernel))
      this.#code.set(kernel, new Code(this.#linked.codeOf(kernel), { device, registerCount }));
    return this.#code.get(kernel)!;
  }
}

/** Takes a zebin from any compiler, or a program that has not been written to one. */
export function loadProgram(program: Uint8Array | Program): LoadedProgram {
  return new LoadedProgram("kernels" in program ? program : readZebin(program));
}
