/** Gives a shader's descriptors their entries in the binding and sampler tables, as its code comes to need them. */
import type { Module, ShaderInfo } from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import {
  type BindingTableEntry,
  type DescriptorPlace,
  type DescriptorRun,
  type PushedRange,
  type ResourceLayout,
  numberDescriptors,
} from "@spv2gen/stage";
import { reachedFrom } from "../call-graph.ts";
import type { Survey } from "../survey.ts";
import { choosePushed } from "./pushing.ts";

/** The entries from here up have meanings of their own. */
export const bindingTableSize = 240;
const samplerTableSize = 128;

export class ResourceTable {
  readonly shader: ShaderInfo;
  readonly runs: readonly DescriptorRun[];
  readonly pushed: readonly PushedRange[];
  readonly #bindings: BindingTableEntry[] = [];
  readonly #samplers: DescriptorPlace[] = [];
  /** By descriptor number; the descriptor table is -1. */
  readonly #entries = new Map<number, number>();
  readonly #samplerEntries = new Map<number, number>();

  constructor(shader: ShaderInfo, pushed: readonly PushedRange[]) {
    this.shader = shader;
    this.runs = numberDescriptors(shader.resources);
    this.pushed = pushed;
    for (let index = 0; index < (shader.fragment?.targets ?? 0); index++)
      this.#bindings.push({ kind: "render-target", index });
    if (shader.fragment?.writesColor === false) this.#bindings.push({ kind: "null-target" });
  }

  /** Nothing for a number that no resource has. */
  placeOf(descriptor: number): DescriptorPlace | undefined {
    const resource = this.runs.findIndex(({ first, step }, index) => {
      const { count } = this.shader.resources[index]!;
      return descriptor >= first && (count === 0 ? (descriptor - first) % step === 0 : descriptor < first + count);
    });
    const run = this.runs[resource];
    return run && { resource, element: (descriptor - run.first) / run.step };
  }

  /** A descriptor's entry; nothing if there is no such descriptor, or no room. One entry is kept for the descriptor table. */
  bindingOf(descriptor: number): number | undefined {
    if (!this.#entries.has(descriptor)) {
      const place = this.placeOf(descriptor);
      if (place === undefined || this.#bindings.length >= bindingTableSize - 1) return undefined;
      this.#entries.set(descriptor, this.#bindings.push({ kind: "descriptor", ...place }) - 1);
    }
    return this.#entries.get(descriptor);
  }

  /** Likewise in the table of samplers. */
  samplerOf(descriptor: number): number | undefined {
    if (!this.#samplerEntries.has(descriptor)) {
      const place = this.placeOf(descriptor);
      if (place === undefined || this.#samplers.length >= samplerTableSize) return undefined;
      this.#samplerEntries.set(descriptor, this.#samplers.push(place) - 1);
    }
    return this.#samplerEntries.get(descriptor);
  }

  get descriptorTable(): number {
    if (!this.#entries.has(-1)) this.#entries.set(-1, this.#bindings.push({ kind: "descriptor-table" }) - 1);
    return this.#entries.get(-1)!;
  }

  get layout(): ResourceLayout {
    return { bindingTable: this.#bindings, samplerTable: this.#samplers, pushed: this.pushed };
  }
}

/** By index into `Module.functions`, the table of the shader that reaches each. */
export function resourceTables(
  { functions }: Module,
  surveys: readonly Survey[],
  device: Device,
): Map<number, ResourceTable> {
  const tables = new Map<number, ResourceTable>();
  functions.forEach(({ kernel }, root) => {
    if (kernel?.shader === undefined) return;
    const reached = reachedFrom(root, surveys);
    const pushed = choosePushed(
      kernel.shader,
      reached.map((index) => functions[index]!),
      device,
    );
    const table = new ResourceTable(kernel.shader, pushed);
    for (const index of reached) tables.set(index, table);
  });
  return tables;
}
