/** Chooses the bytes of push constants and uniform buffers that arrive in registers. */
import { type Func, Op, type ShaderInfo, Type, type Value, byteSizeOf, noValue, signedValue } from "@spv2gen/ir";
import { type Device, defaultRegisterCount, urbPayloadOf } from "@spv2gen/machine";
import { type DescriptorPlace, type PushedRange, alignUp, pushGranule } from "@spv2gen/stage";

/** `3DSTATE_CONSTANT` has this many buffers. */
const mostRanges = 4;
/** What is pushed holds its registers for as long as the thread runs. */
const mostBytes = 1024;
/** Before the rasteriser a value takes only one register, which leaves more; these are for everything else. */
const mostVertexRegisters = 32;
const fewestWorkingRegisters = 32;
const widestGap = 2;

interface Granules extends DescriptorPlace {
  /** By granule, how many loads read it. */
  readonly reads: Map<number, number>;
}

function countLoad(func: Func, load: Value, { resources }: ShaderInfo, found: Map<string, Granules>): void {
  let pointer = func.arg(load, 0);
  let offset = 0;
  for (; func.op(pointer) === Op.GetElementPtr && func.isConstant(func.arg(pointer, 1)); pointer = func.arg(pointer, 0))
    offset += signedValue(func, func.arg(pointer, 1));
  if (func.op(pointer) !== Op.GetBufferPtr || !func.isConstant(func.arg(pointer, 0)) || offset < 0) return;
  const [resource, element] = [func.immediate(pointer), func.immediate(func.arg(pointer, 0))];
  const { kind } = resources[resource]!;
  if (kind !== "push-constants" && kind !== "uniform-buffer") return;
  const key = `${resource} ${element}`;
  if (!found.has(key)) found.set(key, { resource, element, reads: new Map() });
  const { reads } = found.get(key)!;
  const end = alignUp(offset + byteSizeOf(func.type(load)), pushGranule) / pushGranule;
  for (let granule = Math.floor(offset / pushGranule); granule < end; granule++)
    reads.set(granule, (reads.get(granule) ?? 0) + 1);
}

interface Candidate extends DescriptorPlace {
  readonly first: number;
  end: number;
  reads: number;
}

function candidatesOf({ resource, element, reads }: Granules): Candidate[] {
  const runs: Candidate[] = [];
  for (const [granule, count] of [...reads].sort(([a], [b]) => a - b)) {
    if (granule - (runs.at(-1)?.end ?? -Infinity) > widestGap)
      runs.push({ resource, element, first: granule, end: granule, reads: 0 });
    runs.at(-1)!.end = granule + 1;
    runs.at(-1)!.reads += count;
  }
  return runs;
}

function roomFor({ graphics, stage, state = {} }: ShaderInfo, device: Device): number {
  if (graphics === undefined || stage === "fragment") return mostBytes;
  const spare = defaultRegisterCount - fewestWorkingRegisters - urbPayloadOf(device, state).end;
  return Math.max(0, Math.min(mostVertexRegisters, spare)) * device.registerBytes;
}

/** `functions` are all that the shader reaches. */
export function choosePushed(shader: ShaderInfo, functions: readonly Func[], device: Device): PushedRange[] {
  const found = new Map<string, Granules>();
  for (const func of functions)
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value))
        if (func.op(value) === Op.Load && func.type(func.arg(value, 0)) === Type.BufferPointer)
          countLoad(func, value, shader, found);
  const mostRead = [...found.values()].flatMap(candidatesOf).sort((a, b) => b.reads - a.reads);
  let room = roomFor(shader, device);
  return mostRead.slice(0, mostRanges).flatMap(({ resource, element, first, end }) => {
    const bytes = Math.min(room, (end - first) * pushGranule);
    room -= bytes;
    return bytes === 0 ? [] : [{ resource, element, offset: first * pushGranule, bytes }];
  });
}
