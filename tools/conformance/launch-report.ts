/** Compares the simulator's launcher with what Intel's driver prints through `neo-load`. */
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Kernel, Triple } from "@spv2gen/machine";
import { type Argument, type LoadedProgram, imageBytes, imageRank, loadProgram } from "@spv2gen/simulator";
import { corpusModules } from "../peers/corpus.ts";
import { inTemporaryFolder, runPeer } from "../peers/tools.ts";
import { type Compiler, binaryOfFile, checkedDevice, device } from "./binaries.ts";
import type { Check, Outcome } from "./check.ts";
import { argumentRows } from "./kernel-arguments.ts";

/**
 * Hardware makes the ids for some of these, and the driver for the others. Sizes such as 12 by 4 are left out: for a
 * kernel with images and no buffers, driver 26.27 writes them in tiles, past the end of its table. Where hardware loads the
 * payload such sizes are the common case, so there a kernel must declare all the dimensions that the tiles take.
 */
const groupSizes: readonly Triple[] = [
  [64, 1, 1],
  [8, 2, 2],
  [3, 4, 2],
  [5, 3, 2],
  [24, 1, 1],
  [12, 3, 1],
  ...(device.hardwareLoadsPayload ? ([[8, 12, 1]] as const) : []),
];
const groups: Triple = [3, 2, 5];
const offset: Triple = [7, 11, 13];
const addressKinds = new Set([
  "buffer",
  "private_base_stateless",
  "printf_buffer",
  "const_base",
  "global_base",
  "implicit_arg_buffer",
]);
/** Where the implicit-argument block holds addresses. */
const implicitAddresses = [40, 72];

/** The arguments that `neo-load` makes up. */
function dummyArguments(kernel: Kernel): Argument[] {
  return argumentRows(kernel).map(({ row, size }, index): Argument => {
    if (row.kind === "buffer") return { kind: "buffer", data: new Uint8Array(4096) };
    if (row.kind === "local") return { kind: "local", size: 256 };
    if (row.kind === "sampler")
      return { kind: "sampler", addressing: "clamp_border", filter: "nearest", normalized: true };
    if (row.kind === "value")
      return { kind: "value", data: Uint8Array.from({ length: size }, (_, byte) => 16 * (index + 1) + byte) };
    const type = row.imageType;
    const shape = {
      size: type === "image_1d_array" ? [16, 4] : [16, 8, 4].slice(0, imageRank(type)),
      order: type.includes("depth") ? "depth" : "rgba",
      channelType: "float",
    } as const;
    return { kind: "image", type, ...shape, data: new Uint8Array(imageBytes(shape)) };
  });
}

function differenceOf(loaded: LoadedProgram, kernel: Kernel, report: string): string | undefined {
  const field = (name: string): string => new RegExp(`^  ${name}: (.*)`, "m").exec(report)?.[1] ?? "";
  const local = field("local-size").split(" ").map(Number);
  const global = local.map((extent, axis) => extent * groups[axis]!);
  const dispatch = loaded.dispatches({
    kernel: kernel.name,
    global,
    local,
    offset,
    arguments: dummyArguments(kernel),
  })[0]!;
  const { inlineData, indirectData, payloadOffset, localIdsOffset, entryOffset } = dispatch;

  const payloadOf = (inline: Uint8Array, indirect: Uint8Array): string[] => {
    const block = Buffer.from(indirect.subarray(0, payloadOffset));
    for (const place of payloadOffset > 0 ? implicitAddresses : []) block.fill(0, place, place + 8);
    const data = Buffer.concat([
      inline.subarray(0, inlineData.length),
      indirect.subarray(payloadOffset, localIdsOffset),
    ]);
    for (const row of kernel.payload)
      if (addressKinds.has(row.kind) && "offset" in row) data.fill(0, row.offset, row.offset + row.size);
    // Where the driver cannot read a value's type, `neo-load` gives it as many bytes as its place has.
    for (const row of kernel.payload) {
      const size = row.kind === "value" && kernel.argumentInfo?.[row.index]?.size;
      if (size && size < row.size) data.fill(0, row.offset + size, row.offset + row.size);
    }
    // The rest of each register of ids is whatever the driver's heap held.
    const ids = Buffer.from(indirect.subarray(localIdsOffset, indirectData.length)).filter(
      (_, byte) => byte % device.registerBytes < 2 * kernel.simdWidth,
    );
    return [block, data, Buffer.from(ids)].map((bytes) => bytes.toString("hex"));
  };
  const bytesOf = (name: string): Buffer => Buffer.from(field(name).replaceAll(" ", ""), "hex");
  // The length that the driver states, and so what is printed, leaves out the room of an implicit-argument block.
  const unprinted = payloadOffset > 0 ? indirectData.subarray(bytesOf("indirect").length) : Buffer.of();
  const driversIndirect = Buffer.concat(
    device.hardwareLoadsPayload ? [bytesOf("cross-thread"), bytesOf("per-thread")] : [bytesOf("indirect"), unprinted],
  );
  // The immediate of the first instruction may be relocated.
  const firstBytes = 12;
  const pairs: Record<string, readonly [unknown, unknown]> = {
    threads: [dispatch.threads, Number(field("threads"))],
    "last mask": [dispatch.lastThreadMask >>> 0, parseInt(field("last-thread-mask"), 16) % 2 ** kernel.simdWidth],
    "hardware ids": [dispatch.hardwareLocalIds, field("hardware-local-ids") === "1"],
    "emitted ids": [dispatch.hardwareLocalIds ? 2 ** dispatch.localIdDimensions - 1 : 0, Number(field("emit-local"))],
    "walk order": [dispatch.walkOrder, Number(field("walk-order"))],
    entry: [
      [...kernel.code.subarray(entryOffset, entryOffset + firstBytes)],
      [...bytesOf("first-instruction").subarray(0, firstBytes)],
    ],
    payload: [payloadOf(inlineData, indirectData), payloadOf(bytesOf("inline"), driversIndirect)],
  };
  const wrong = Object.entries(pairs).find(([, [mine, drivers]]) => !isDeepStrictEqual(mine, drivers));
  return (
    wrong &&
    `with local size ${local.join(",")}, ${wrong[0]}: ${String(wrong[1][0])}; the driver has ${String(wrong[1][1])}`
  );
}

async function compareLaunches(name: string, binary: Uint8Array): Promise<Outcome[]> {
  const loaded = loadProgram(binary);
  const { kernels } = loaded.program;
  const problems = new Map<string, string | undefined>();
  await inTemporaryFolder(async (folder) => {
    const path = join(folder, "program.bin");
    await writeFile(path, binary);
    const sized = (size: Triple): string[] => ["--local", size.join(",")];
    const runs = kernels.some((kernel) => kernel.requiredGroupSize)
      ? kernels.flatMap((kernel) =>
          (kernel.requiredGroupSize ? [kernel.requiredGroupSize] : groupSizes).map((size) => [
            ...sized(size),
            "--kernel",
            kernel.name,
          ]),
        )
      : groupSizes.map(sized);
    for (const options of runs) {
      const { ok, stdout, stderr } = await runPeer("neo-load", [
        "--device",
        checkedDevice,
        "--groups",
        groups.join(","),
        "--offset",
        offset.join(","),
        ...options,
        path,
      ]);
      if (!ok) throw new Error(stderr);
      for (const report of stdout.split(/^kernel: /m).slice(1)) {
        const kernel = loaded.kernel(report.slice(0, report.indexOf("\n")));
        problems.set(kernel.name, problems.get(kernel.name) ?? differenceOf(loaded, kernel, report));
      }
    }
  });
  return kernels.map((kernel) => {
    const detail = problems.has(kernel.name) ? problems.get(kernel.name) : "the driver did not launch it";
    return { name: `${name} ${kernel.name}`, status: detail === undefined ? "passed" : "failed", detail };
  });
}

export function launchCheck(compiler: Compiler): Check {
  return {
    claim: `the simulator launches ${compiler.possessive} kernels as the driver does`,
    jobs: () =>
      corpusModules().map(({ name, path }) => ({
        name,
        run: async () => compareLaunches(name, await binaryOfFile(compiler, path)),
      })),
  };
}
