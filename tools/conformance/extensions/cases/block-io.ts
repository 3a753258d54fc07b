import { randomFrom } from "../../random.ts";
import { type CaseLaunch, type ExtensionCase, input, output, scalar, updated } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import { hasLanes, listOf, usesIf } from "../matrices.ts";

type Action = "Load" | "LoadTransform" | "LoadTranspose" | "Store";

interface Blocks {
  readonly action: Action;
  readonly size: number;
  readonly width: number;
  readonly height: number;
  readonly count: number;
  readonly lanes: number;
}

/** In bytes and rows. The pitch leaves a gap that must not be touched. */
const memory = { width: 160, height: 40, pitch: 176 };

/** A row and a column, from the first block's corner; nothing for padding. */
type Cell = readonly [number, number] | undefined;

/** "Mapping Block Data to Invocations", step by step. Gives each lane's elements; `null` is one that it is not assigned. */
function assign({ action, size, width, height, count, lanes }: Blocks): (Cell | null)[][] {
  const padded = (length: number): number => 2 ** Math.ceil(Math.log2(length));
  const pack = action === "LoadTransform" ? 4 / size : 1;
  const shares = listOf(lanes, (): (Cell | null)[] => []);
  for (let block = 0; block < count; block++) {
    const cell = (row: number, column: number): Cell =>
      row < height && column < width ? [row, block * width + column] : undefined;
    const rows: Cell[][][] =
      action === "LoadTranspose"
        ? listOf(width, (column) => listOf(padded(height), (row) => [cell(row, column)]))
        : listOf(Math.ceil(height / pack), (row) =>
            listOf(padded(width), (column) => listOf(pack, (part) => cell(row * pack + part, column))),
          );
    const each = Math.max(1, rows[0]!.length / lanes);
    const values = rows.flat();
    for (let start = 0; start < values.length; start += lanes * each)
      shares.forEach((share, lane) => {
        const own = values.slice(start + lane * each, start + (lane + 1) * each).flat();
        share.push(...(own.length > 0 ? own : listOf(pack, () => null)));
      });
  }
  return shares;
}

function sourceOf(blocks: Blocks): string {
  const { action, size, width, height, count, lanes } = blocks;
  const bytes = assign(blocks)[0]!.length * size;
  const unit = action === "LoadTransform" ? 4 : size;
  const type = `u${8 * unit}`;
  const shape = `%u32_${size} %u32_${width} %u32_${height} %u32_${count}`;
  const region = `%memory %u32_${memory.width} %u32_${memory.height} %u32_${memory.pitch} %at`;
  const copies = listOf(bytes / unit, (index) => {
    const [from, to] = action === "Store" ? ["global", "private"] : ["private", "global"];
    return `%private${index} = OpInBoundsPtrAccessChain %private_${type} %own %u32_${index}
      %global${index} = OpInBoundsPtrAccessChain %global_${type} %share %u32_${index}
      %value${index} = OpLoad %${type} %${from}${index}
      OpStore %${to}${index} %value${index}`;
  }).join("\n");
  return kernelText({
    extensions: ["SPV_INTEL_2d_block_io"],
    capabilities: ["Subgroup2DBlockIOINTEL", "Subgroup2DBlockTransformINTEL", "Subgroup2DBlockTransposeINTEL"],
    subgroupSize: lanes,
    declarations: `%array = OpTypeArray %${type} %u32_${bytes / unit}\n%arrayPointer = OpTypePointer Function %array`,
    parameters: { memory: "global_u8", shares: `global_${type}`, x: "u32", y: "u32" },
    body: `
      %at = OpCompositeConstruct %u32x2 %x %y
      %own = OpBitcast %private_${type} %storage
      %first = OpIMul %u64 %id %u64_${bytes / unit}
      %share = OpInBoundsPtrAccessChain %global_${type} %shares %first
      ${action === "Load" ? `OpSubgroup2DBlockPrefetchINTEL ${shape} ${region}` : ""}
      ${action === "Store" ? `${copies}\nOpSubgroup2DBlockStoreINTEL ${shape} %own ${region}` : `OpSubgroup2DBlock${action}INTEL ${shape} ${region} %own\n${copies}`}`,
    variables: "%storage = OpVariable %arrayPointer Function",
  });
}

function launchAt(blocks: Blocks, x: number, y: number): CaseLaunch {
  const { action, size, lanes } = blocks;
  const random = randomFrom(size);
  const noise = (length: number): Uint8Array => Uint8Array.from({ length }, () => 1 + Math.floor(random() * 255));
  const cells = assign(blocks).flat();
  /** For each byte of the lanes' arrays, its place in memory; -1 if it has none. */
  const places = cells.flatMap((cell) => {
    const [row, byte] = cell ? [y + cell[0], (x + cell[1]) * size] : [-1, -1];
    const isInside = row >= 0 && row < memory.height && byte >= 0 && byte < memory.width;
    return listOf(size, (index) => (isInside ? row * memory.pitch + byte + index : -1));
  });
  const before = noise(memory.height * memory.pitch);
  const launch = { global: [lanes], local: [lanes] };
  const corner = [scalar(Int32Array.of(x)), scalar(Int32Array.of(y))];
  if (action !== "Store") {
    const expected = Uint8Array.from(places, (place) => before[place] ?? 0);
    const isUnassigned = (_: number, __: number, index: number): boolean => cells[Math.floor(index / size)] === null;
    return { ...launch, arguments: [input(before), output(expected, isUnassigned), ...corner] };
  }
  const shares = noise(places.length);
  const after = before.slice();
  places.forEach((place, index) => place >= 0 && (after[place] = shares[index]!));
  return { ...launch, arguments: [updated(before, after), input(shares), ...corner] };
}

/** `native` is a shape that the messages have, and `IGC` one that ocloc must also build. */
type Reach = "IGC" | "native" | "emulated";

const dealtInTurn =
  "IGC deals a long row of words to the lanes in turn, where the specification gives each lane neighbours";

function transfer(action: Action, shape: string, reach: Reach, slow = false): ExtensionCase {
  const [size = 0, width = 0, height = 0, count = 0, lanes = 16] = shape.split(/\D/).map(Number);
  const blocks = { action, size, width, height, count, lanes };
  const unit = Math.max(1, 4 / size);
  const isWiderThanLanes = (action === "LoadTranspose" ? height : width) > lanes;
  return {
    name: `${action}-${shape}`,
    source: sourceOf(blocks),
    devices: hasLanes(lanes),
    // Inside, over the last row and column, and over the first.
    launch: () => [
      launchAt(blocks, unit, 3),
      launchAt(blocks, memory.width / size - unit * Math.ceil(width / unit / 2), memory.height - Math.ceil(height / 2)),
      launchAt(blocks, -unit, -1),
    ],
    asm: (device) =>
      usesIf(
        device.has2dBlockMessages && reach !== "emulated",
        action === "Store" ? "2d block store" : "2d block load",
      ),
    needsIgc: (device) => device.has2dBlockMessages && reach === "IGC",
    igcDiffers: () => (isWiderThanLanes && action !== "Load" && action !== "Store" ? dealtInTurn : undefined),
    slow,
  };
}

const sweep = (action: Action, reach: Reach, shapes: string): ExtensionCase[] =>
  shapes.split(" ").map((shape) => transfer(action, shape, reach, true));

// A shape is BYTESbWIDTHxHEIGHTxCOUNT, and then sLANES if those are not 16.
export const cases: readonly ExtensionCase[] = [
  transfer("Load", "2b16x8x2", "IGC"),
  transfer("Load", "1b32x2x1", "IGC"),
  transfer("Load", "4b8x4x1", "IGC"),
  transfer("Load", "2b6x3x2", "native"),
  transfer("LoadTransform", "2b16x4x2", "IGC"),
  transfer("LoadTransform", "1b16x8x1", "IGC"),
  transfer("LoadTranspose", "4b8x16x1", "IGC"),
  transfer("LoadTranspose", "2b4x8x2", "emulated"),
  transfer("Store", "4b16x8x1", "IGC"),
  transfer("Store", "1b16x4x1", "IGC"),
  ...sweep("Load", "IGC", "1b4x1x1 1b8x8x2 1b16x1x2 1b16x4x4 1b32x32x2 1b64x2x1 2b2x16x4 2b16x1x2 2b16x32x2 2b32x4x1"),
  ...sweep("Load", "IGC", "4b1x32x2 4b8x1x2 4b8x8x2 4b16x32x1 8b8x4x1 8b2x8x1 2b16x8x2s32 1b32x4x2s32 4b16x2x1s32"),
  ...sweep("Load", "native", "2b16x40x1 4b16x3x3 2b16x1x2s32"),
  ...sweep("Load", "emulated", "4b32x2x1 8b32x1x1 2b16x4x1s8"),
  ...sweep("LoadTransform", "IGC", "1b16x32x4 1b4x8x2 2b16x32x2 2b8x2x1 2b16x16x1s32"),
  ...sweep("LoadTransform", "emulated", "2b16x3x1 1b32x4x1 2b32x4x1s8"),
  ...sweep("LoadTranspose", "IGC", "4b1x16x1 4b4x4x1 4b8x32x1 8b4x8x1 4b8x16x1s32"),
  ...sweep("LoadTranspose", "native", "4b16x16x2 4b2x5x1"),
  ...sweep("LoadTranspose", "emulated", "1b4x16x1 8b2x16x1"),
  ...sweep("Store", "IGC", "1b4x1x1 1b32x8x1 1b64x2x1 2b16x8x1 2b32x1x1 4b4x8x1 8b8x4x1 2b16x8x1s32"),
  ...sweep("Store", "native", "2b16x16x2 4b6x3x2"),
  ...sweep("Store", "emulated", "4b32x2x1"),
];
