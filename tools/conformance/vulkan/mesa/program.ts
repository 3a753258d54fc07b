/** Mesa's code and state as a binary of ours, so that the simulator runs it from the shader section. */
import { writeZebin } from "@spv2gen/binary";
import { type Kernel, type ShaderState, type Triple, defaultRegisterCount } from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { type ShaderStage, alignUp, pushGranule } from "@spv2gen/stage";
import { device } from "../../binaries.ts";
import { Excused } from "../../check.ts";
import type { Built } from "../runner.ts";
import type { Capture, Command, MesaProgram } from "./capture.ts";
import { MesaResources } from "./resources.ts";
import {
  domainState,
  entryBytesOf,
  geometryState,
  hullState,
  pixelState,
  vertexOutput,
  vertexState,
} from "./states.ts";

/** Mesa's name for a stage, ours, and the hardware's. */
const units: readonly (readonly [string, ShaderStage, string])[] = [
  ["vert", "vertex", "VS"],
  ["tesc", "tessellation-control", "HS"],
  ["tese", "tessellation-evaluation", "DS"],
  ["geom", "geometry", "GS"],
  ["frag", "fragment", "PS"],
];
const walkOrders: readonly Triple[] = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 0, 2],
  [1, 2, 0],
  [2, 0, 1],
  [2, 1, 0],
];
const registerBlock = 32;
const inlineDwords = 8;

function registerCountOf(command: Command): number {
  const [blocks] = command.all("Registers Per Thread");
  return blocks === undefined
    ? defaultRegisterCount
    : device.registerCounts.find((count) => count >= (blocks + 1) * registerBlock)!;
}

class Conversion {
  readonly #capture: Capture;
  readonly resources: MesaResources;

  constructor(capture: Capture) {
    this.#capture = capture;
    this.resources = new MesaResources(capture);
  }

  /** `programs` are those of one stage. */
  #kernel(
    programs: readonly MesaProgram[],
    command: Command,
    start: number,
    simdWidth: number,
    shader: ShaderState,
  ): Kernel {
    const base = this.#capture.state("STATE_BASE_ADDRESS").get("Instruction Base Address");
    const most = (field: "code_size" | "scratch_memory_size"): number =>
      Math.max(...programs.map((program) => program[field]));
    return {
      name: `${shader.stage}.main`,
      code: this.#capture.bytesAt(base + start, most("code_size")),
      simdWidth,
      registerCount: registerCountOf(command),
      scratchBytes: most("scratch_memory_size"),
      barrierCount: 1,
      payload: [],
      shader,
    };
  }

  #pushedBytes(unit: string, index: number): Buffer {
    const isFor = (command: Command): boolean =>
      command.name === `3DSTATE_CONSTANT_${unit}` ||
      (command.name === "3DSTATE_CONSTANT_ALL" && ((command.get("Shader Update Enable") >> index) & 1) === 1);
    const command = this.#capture.commands.findLast(isFor);
    const lengths = command?.all(/Read Length/) ?? [];
    const addresses = command?.all(/^Buffer\[|^Pointer To/) ?? [];
    return Buffer.concat(addresses.map((address, at) => this.#capture.bytesAt(address, lengths[at]! * pushGranule)));
  }

  /** A kernel for each width of the stage. */
  graphicsStage(programs: readonly MesaProgram[], index: number): Kernel[] {
    const capture = this.#capture;
    const [, stage, unit] = units[index]!;
    const command = capture.state(`3DSTATE_${unit}`);
    const pointerOf = (table: string): number =>
      capture.commands.findLast(({ name }) => name === `3DSTATE_${table}_POINTERS_${unit}`)?.get(/^Pointer to/) ?? 0;
    const common = {
      stage,
      resources: this.resources.resources,
      bindingTable: this.resources.bindingTable(pointerOf("BINDING_TABLE"), command.get("Binding Table Entry Count")),
      samplerTable: this.resources.samplerTable(pointerOf("SAMPLER_STATE")),
      pushed: this.resources.pushed(this.#pushedBytes(unit, index)),
    };
    if (stage === "fragment")
      return pixelKernelsOf(command).map(([number, width]) =>
        this.#kernel(programs, command, command.get(`Kernel Start Pointer ${number}`), width, {
          ...common,
          dispatchStart: command.get(`Dispatch GRF Start Register For Constant/Setup Data ${number}`),
          pixel: pixelState(capture, command, programs[0]!.nir),
        }),
      );
    const geometry = stage === "geometry" ? geometryState(capture, command) : undefined;
    const [low, high = 0] = command.all(/^Dispatch GRF Start Register/) as [number, number?];
    const shader: ShaderState = {
      ...common,
      dispatchStart: low + (high << (geometry ? 4 : 5)),
      vertex: stage === "vertex" ? vertexState(capture) : undefined,
      hull: stage === "tessellation-control" ? hullState(capture, command) : undefined,
      domain: stage === "tessellation-evaluation" ? domainState(capture, command) : undefined,
      geometry,
      output:
        unit === "HS"
          ? undefined
          : vertexOutput(capture, command, geometry?.vertexBytes ?? entryBytesOf(capture, unit)),
    };
    return [this.#kernel(programs, command, command.get("Kernel Start Pointer"), device.simdWidths[0]!, shader)];
  }

  computeStage(programs: readonly MesaProgram[]): Kernel {
    if (device.hardwareLoadsPayload)
      throw new Excused("Mesa pushes each thread its number, which the shader section cannot ask for");
    const walker = this.#capture.state("COMPUTE_WALKER");
    const simdWidth = 8 << walker.get("SIMD Size");
    const inline = Buffer.from(Uint32Array.from(walker.all(/^Inline Data\[/).slice(0, inlineDwords)).buffer);
    const dimensions = walker.has("Generate Local ID") ? 32 - Math.clz32(walker.get("Emit Local")) : 0;
    const [x, y, z] = ["X", "Y", "Z"].map((axis) => walker.get(`Local ${axis} Maximum`) + 1);
    return {
      ...this.#kernel(programs, walker, walker.get("Kernel Start Pointer"), simdWidth, {
        stage: "compute",
        resources: this.resources.resources,
        bindingTable: this.resources.bindingTable(
          walker.get("Binding Table Pointer"),
          walker.get("Binding Table Entry Count"),
        ),
        samplerTable: this.resources.samplerTable(walker.get("Sampler State Pointer")),
        pushed: this.resources.pushed(inline),
      }),
      requiredGroupSize: [x!, y!, z!],
      walkOrder: walkOrders[walker.get("Walk Order")],
      localIdBytes: dimensions * alignUp(2 * simdWidth, device.registerBytes),
      localMemoryBytes: programs[0]!.workgroup_memory_size,
      inlineDataBytes: inline.length,
      payload: [{ kind: "pushed_data", offset: 0, size: inline.length }],
    };
  }
}

/** The number and the width of each kernel that takes one polygon at a time. */
function pixelKernelsOf(command: Command): (readonly [number: number, width: number])[] {
  if (device.hasWidePixelPayload)
    return [0, 1]
      .filter(
        (number) =>
          command.has(`Kernel ${number} Enable`) && !command.has(`Kernel[${number}] : Maximum Polygons per Thread`),
      )
      .map((number) => [number, 16 << command.get(`Kernel[${number}] : SIMD Width`)]);
  const widths = [8, 32, 16]
    .map((width, number) => [number, width] as const)
    .filter(([, width]) => command.has(`${width} Pixel Dispatch Enable`));
  return widths.length === 1 && !command.has("Dual SIMD8 Dispatch Enable") ? [[0, widths[0]![1]]] : widths;
}

/** One for each width of the fragment shader. */
export function buildsOf(capture: Capture): Built[] {
  if (capture.programs.some(({ nir }) => nir.includes("load_reloc_const_intel")))
    throw new Excused("Mesa's code holds addresses of its own heaps, and does not say where");
  const conversion = new Conversion(capture);
  const programsOf = (name: string): MesaProgram[] => capture.programs.filter(({ stage }) => stage === name);
  const stages =
    programsOf("comp").length > 0
      ? [[conversion.computeStage(programsOf("comp"))]]
      : units.flatMap(([name], index) =>
          programsOf(name).length > 0 ? [conversion.graphicsStage(programsOf(name), index)] : [],
        );
  const { ipVersion, productFamily } = device;
  return stages.at(-1)!.map((last) => ({
    loaded: loadProgram(writeZebin({ ipVersion, productFamily, kernels: [...stages.slice(0, -1).flat(), last] })),
    descriptors: conversion.resources.driverData,
  }));
}
