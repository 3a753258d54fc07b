import { readZebin } from "@spv2gen/binary/read";
import { type Device, type Kernel, type Program, deviceOfIpVersion } from "@spv2gen/machine";
import { checkLimit, refuse } from "@spv2gen/stage";
import { Code } from "./code.ts";
import { type BoundArguments, bindArguments } from "./driver/arguments.ts";
import { bindlessHeapOf } from "./driver/bindless.ts";
import { type Dispatch, dispatchOf } from "./driver/dispatch.ts";
import { blocksOf, geometryOf, volumeOf } from "./driver/geometry.ts";
import { LinkedProgram } from "./driver/link.ts";
import { localIdDimensionsOf } from "./driver/local-ids.ts";
import { decodePrintf, newPrintfBuffer } from "./driver/printf.ts";
import { hardwareThreadsOf } from "./driver/thread-header.ts";
import { runWorkGroups } from "./driver/work-groups.ts";
import { newProgress } from "./group.ts";
import { type Launch, type RunOptions, type RunResult, bytesOf } from "./launch.ts";
import { AddressSpace, type Region } from "./memory.ts";
import type { Resources } from "./resources.ts";
import { bindDescriptors } from "./shaders/descriptors.ts";
import { drawPipeline } from "./shaders/draw.ts";
import type { ComputeDispatch, Draw, DrawResult } from "./shaders/requests.ts";
import type { BoundStage } from "./shaders/stage-threads.ts";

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
    return this.#prepareKernel(launch).dispatches;
  }

  run(launch: Launch): RunResult {
    return this.#run(this.#prepareKernel(launch), launch);
  }

  /** Gives a buffer an address for as long as the program is loaded, as a physical storage buffer needs. */
  map(data: ArrayBufferView): bigint {
    return this.#linked.memory.map("a physical storage buffer", bytesOf(data)).address;
  }

  /** Runs a compute shader. */
  dispatch(request: ComputeDispatch): RunResult {
    const kernel = this.kernel(request.shader);
    const local = kernel.requiredGroupSize;
    if (kernel.shader?.stage !== "compute" || !local) refuse("invalid", `${kernel.name} is not a compute shader`);
    const { groups } = request;
    if (groups.length < 1 || groups.length > 3 || !groups.every((count) => Number.isInteger(count) && count > 0))
      refuse("invalid", `the groups must be one to three positive whole numbers, not [${groups.join(", ")}]`);
    const global = local.map((extent, axis) => extent * (groups[axis] ?? 1));
    const prepared = this.#prepare(kernel, { ...request, global, local, arguments: [] }, (memory) => {
      const { pushed, ...bound } = bindDescriptors(kernel, request, memory);
      const rows = kernel.payload.filter(({ kind }) => kind === "pushed_data");
      return { ...bound, values: new Map(rows.map((row) => [row, pushed])) };
    });
    return this.#run(prepared, request);
  }

  /** Runs the graphics stages. */
  draw(request: Draw): DrawResult {
    const stages = [this, ...(request.with ?? [])].flatMap((loaded) => {
      if (loaded.device !== this.device) refuse("invalid", "the stages of a draw were compiled for different devices");
      const chosen = ({ name, shader }: Kernel): boolean =>
        shader !== undefined && shader.stage !== "compute" && (request.shaders?.includes(name) ?? true);
      return loaded.program.kernels.filter(chosen).map((kernel) => loaded.#bindStage(kernel, request));
    });
    return drawPipeline(stages, request);
  }

  #bindStage(kernel: Kernel, request: Draw): BoundStage {
    const memory = new AddressSpace(this.#linked.memory);
    const { pushed, ...bound } = bindDescriptors(kernel, request, memory);
    const resources = { ...this.#resourcesOf(kernel, memory, request), ...bound, privateMemory: undefined };
    return { resources, pushed, shader: kernel.shader! };
  }

  #resourcesOf(
    kernel: Kernel,
    memory: AddressSpace,
    { mathErrorSeed, media }: RunOptions,
  ): Omit<Resources, keyof BoundArguments | "privateMemory"> {
    const code = this.#codeOf(kernel);
    return { device: this.device, kernel, code, memory, divergentBranches: new Set(), mathErrorSeed, media };
  }

  #run({ resources, dispatches, printfBuffer }: Prepared, options: RunOptions): RunResult {
    const progress = newProgress(options);
    const { statistics, instructionBudget, reversed } = progress;
    // Every thread runs at least its last instruction.
    const threads = volumeOf(dispatches[0]!.global) / resources.kernel.simdWidth;
    if (threads > instructionBudget)
      refuse("limit", `the launch has more threads than its budget of ${instructionBudget} instructions can run`);
    for (const dispatch of reversed ? dispatches.toReversed() : dispatches)
      runWorkGroups(resources, dispatch, progress);
    return { statistics, printed: printfBuffer ? decodePrintf(printfBuffer, this.#linked.strings) : "" };
  }

  #prepareKernel(launch: Launch): Prepared {
    const kernel = this.kernel(launch.kernel);
    if (kernel.shader) refuse("invalid", `${kernel.name} is a shader, which is dispatched or drawn`);
    return this.#prepare(kernel, launch, (memory) => bindArguments(kernel, launch.arguments, memory, this.device));
  }

  #prepare(kernel: Kernel, launch: Launch, bind: (memory: AddressSpace) => BoundArguments): Prepared {
    const { device } = this;
    const linked = this.#linked;
    const memory = new AddressSpace(linked.memory);
    const common = this.#resourcesOf(kernel, memory, launch);
    const geometry = geometryOf(launch, kernel, device);
    const { values, ...bound } = bind(memory);
    linked.tileNumber[0] = launch.tile ?? 0;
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
        ...common,
        bindless: bindlessHeapOf(kernel, launch, memory),
        ...bound,
        privateMemory,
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
    if (simdWidth !== 1 && !device.simdWidths.includes(simdWidth)) invalid(`${simdWidth} lanes`);
    if (!device.registerCounts.includes(registerCount)) invalid(`${registerCount} registers`);
    if (Math.max(scratchBytes, secondScratchBytes) > device.maxScratchBytes)
      invalid(`more than ${device.maxScratchBytes} bytes of scratch memory`);
    if (kernel.shader && (kernel.localMemoryBytes ?? 0) > device.maxLocalMemoryBytes)
      invalid(`more than ${device.maxLocalMemoryBytes} bytes of local memory`);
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
