/** Asynchronous copies, required work-group sizes, and work-group operations beside the kernel's own local memory. */
import { deepStrictEqual } from "node:assert/strict";
import type { Argument, LoadedProgram } from "@spv2gen/simulator";
import { device } from "../../binaries.ts";
import { type Scenario, buffer } from "../scenario.ts";

const copied = 50;
const stride = 3;
const copiedTypes = { uchar: 1, short2: 4, int3: 16, double: 8, long8: 64 };

const copyKernel = (type: string): string => `
  kernel void copy_${type}(global const ${type} *in, global ${type} *out) {
    local ${type} near[${copied}], far[${copied}];
    in += get_group_id(0) * ${copied * stride};
    out += get_group_id(0) * ${copied * stride};
    prefetch(in, ${copied});
    event_t events[2];
    events[0] = async_work_group_copy(near, in, ${copied}, 0);
    events[1] = async_work_group_strided_copy(far, in, ${copied}, ${stride}, 0);
    wait_group_events(2, events);
    event_t both = async_work_group_strided_copy(out + ${copied}, near, ${copied}, ${stride - 1}, 0);
    both = async_work_group_copy(out, far, ${copied}, both);
    wait_group_events(1, &both);
  }`;

function checkCopy(loaded: LoadedProgram, type: string, bytes: number): void {
  const groups = 2;
  const span = copied * stride;
  // The fourth element of a vector of three is padding.
  const isData = (at: number): boolean => !type.endsWith("3") || at % bytes < (bytes * 3) / 4;
  const input = Uint8Array.from({ length: groups * span * bytes }, (_, at) => (isData(at) ? 1 + ((at * 7) % 97) : 0));
  const wanted = new Uint8Array(input.length);
  const move = (to: number, from: number): void =>
    wanted.set(input.subarray(from * bytes, (from + 1) * bytes), to * bytes);
  for (let start = 0; start < groups * span; start += span) {
    for (let index = 0; index < copied; index++) {
      move(start + index, start + index * stride);
      move(start + copied + index * (stride - 1), start + index);
    }
  }
  for (const local of [[1], [37], [8, 3, 4]]) {
    const output = new Uint8Array(input.length);
    const global = local.map((extent, axis) => (axis === 0 ? groups * extent : extent));
    loaded.run({ kernel: `copy_${type}`, global, local, arguments: [buffer(input), buffer(output)] });
    deepStrictEqual(
      output.map((byte, at) => (isData(at) ? byte : 0)),
      wanted,
    );
  }
}

const requiredSizes = {
  single: [1, 1, 1],
  narrow: [4, 3, 1],
  box: [7, 5, 3],
  largest: [32, device.maxGroupSize / 32, 1],
};
const rounds = 3;

const mixedKernel = (name: string, size: readonly number[]): string => `
  __attribute__((reqd_work_group_size(${size.join(", ")}))) kernel void ${name}(global int *out, local int *given) {
    local int own[1024];
    int item = get_local_linear_id(), last = get_local_size(0) * get_local_size(1) * get_local_size(2) - 1;
    own[item] = item;
    given[item] = 2 * item;
    int x = item;
    for (int round = 0; round < get_work_dim(); round++)
      x = (work_group_scan_exclusive_add(x) + work_group_reduce_max(x) + work_group_broadcast(x, 0, 0, 0)) % 1000;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = x + 1000 * (own[last - item] + given[last - item]);
  }`;

function checkMixed(loaded: LoadedProgram, kernel: string, size: readonly number[]): void {
  const output = new Int32Array(size.reduce((all, extent) => all * extent));
  const given: Argument = { kind: "local", size: output.byteLength };
  loaded.run({ kernel, global: size, local: size, arguments: [buffer(output), given] });
  let values = output.map((_, item) => item);
  for (let round = 0; round < rounds; round++) {
    const common = Math.max(...values) + values[0]!;
    values = values.map((_, item, all) => (all.subarray(0, item).reduce((sum, x) => sum + x, 0) + common) % 1000);
  }
  deepStrictEqual(
    output,
    values.map((x, item) => x + 3000 * (output.length - 1 - item)),
  );
}

export const localMemoryScenario: Scenario = {
  source: [
    ...Object.keys(copiedTypes).map(copyKernel),
    ...Object.entries(requiredSizes).map(([name, size]) => mixedKernel(name, size)),
  ].join("\n"),
  cases: Object.fromEntries([
    ...Object.entries(copiedTypes).map(([type, bytes]) => [
      `copies ${type}`,
      (loaded: LoadedProgram) => checkCopy(loaded, type, bytes),
    ]),
    ...Object.entries(requiredSizes).map(([name, size]) => [
      `requires ${size.join("x")}`,
      (loaded: LoadedProgram) => checkMixed(loaded, name, size),
    ]),
  ]),
};
