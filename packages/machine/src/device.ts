import { refuse } from "@spv2gen/stage";
import type { Layout } from "./encoding/layout.ts";
import { xe2Layout } from "./encoding/xe2.ts";

/** What a GPU has. Passes ask about these features, never about the name. */
export interface Device {
  /** As ocloc spells it. */
  readonly name: string;
  readonly aliases: readonly string[];
  readonly description: string;
  readonly ipVersion: number;
  readonly productFamily: number;
  readonly coreFamily: number;

  readonly registerBytes: number;
  /** The sizes of register file that a kernel may ask for; the first is the default. */
  readonly registerCounts: readonly number[];
  /** Threads that one execution unit holds, for each of `registerCounts`. */
  readonly threadsPerUnit: readonly number[];
  /** Accumulator registers, for each of `registerCounts`. Only the first two hold integer products. */
  readonly accumulatorCounts: readonly number[];
  readonly simdWidths: readonly number[];
  /** Of 32 bits each. */
  readonly flagRegisters: number;
  /** Of 16 bits each, in `a0`. */
  readonly addressSubregisters: number;
  /** If not 0, the end-of-thread message must come from this many last registers. */
  readonly endOfThreadRegisters: number;

  /** Scoreboard tokens that a kernel may use, for each of `registerCounts`. */
  readonly tokenCounts: readonly number[];
  readonly maxDistance: number;

  /** `mov`, `add` and shifts on 64-bit integers. No device multiplies, compares or masks them. */
  readonly hasInt64: boolean;
  readonly hasDouble: boolean;
  readonly hasAdd3: boolean;
  readonly hasBfn: boolean;
  readonly hasRotate: boolean;
  readonly hasDp4a: boolean;
  readonly hasSystolic: boolean;
  /** `math.iqot` and `math.irem`. */
  readonly hasIntegerDivide: boolean;
  /** `math.fdiv` and `math.pow`. */
  readonly hasFloatDivide: boolean;
  readonly hasImages: boolean;
  readonly hasLoadStoreCache: boolean;
  /** An LSC message can add an immediate offset to its addresses. */
  readonly hasMessageOffsets: boolean;
  /** Pairs of threads share their control flow. */
  readonly hasFusedUnits: boolean;

  /** Float and 64-bit instructions cannot move a lane to another place in its register. */
  readonly fixesFloatLanePlaces: boolean;
  /** Integer instructions can pack bytes and words only in a few ways. */
  readonly restrictsPacking: boolean;
  /** Workaround 18035690555: see `needsMultiplySeparator`. */
  readonly hasMultiplyReadConflict: boolean;
  /** Workaround 14021891663: a fence on typed memory must be sent twice. */
  readonly repeatsTypedFences: boolean;

  /** Cross-thread data that arrives in a register. */
  readonly inlineDataBytes: number;
  /** For each hardware thread. */
  readonly maxScratchBytes: number;
  /** The most registers of data that one memory message moves. */
  readonly maxMessageRegisters: number;
  readonly maxLocalMemoryBytes: number;
  readonly maxGroupSize: number;
  /** Execution units that share local memory and barriers, and so one work-group. */
  readonly unitsPerCore: number;

  readonly layout: Layout;
}

const bmg: Device = {
  name: "bmg",
  aliases: ["bmg-g21", "bmg-g21-a0", "bmg-g21-a1", "bmg-g21-b0"],
  description: "Battlemage G21 (Xe2)",
  ipVersion: 0x05004000,
  productFamily: 1274,
  coreFamily: 0x0c09,
  registerBytes: 64,
  registerCounts: [128, 256],
  threadsPerUnit: [8, 4],
  accumulatorCounts: [4, 8],
  simdWidths: [16, 32],
  flagRegisters: 4,
  addressSubregisters: 16,
  endOfThreadRegisters: 16,
  tokenCounts: [16, 32],
  maxDistance: 7,
  hasInt64: true,
  hasDouble: true,
  hasAdd3: true,
  hasBfn: true,
  hasRotate: true,
  hasDp4a: true,
  hasSystolic: true,
  hasIntegerDivide: false,
  hasFloatDivide: false,
  hasImages: true,
  hasLoadStoreCache: true,
  hasMessageOffsets: true,
  hasFusedUnits: false,
  fixesFloatLanePlaces: true,
  restrictsPacking: true,
  hasMultiplyReadConflict: true,
  repeatsTypedFences: true,
  inlineDataBytes: 32,
  maxScratchBytes: 256 * 1024,
  maxMessageRegisters: 8,
  maxLocalMemoryBytes: 128 * 1024,
  maxGroupSize: 1024,
  unitsPerCore: 8,
  layout: xe2Layout,
};

export const devices: readonly Device[] = [
  bmg,
  { ...bmg, name: "bmg-g31", aliases: ["bmg-g31-a0"], description: "Battlemage G31 (Xe2)", ipVersion: 0x05008000 },
];

/** The first part of the names that ocloc, now or in the past, gives to other products and families. */
const otherProducts =
  /^(skl|kbl|cfl|bxt|apl|glk|aml|whl|cml|icl(lp)?|ehl|jsl|lkf|tgl(lp)?|rkl|adl|rpl|dg[12]|acm|ats|pvc|mtl|arl|lnl|ptl|wcl|nvl|cri|xe(2|3p?)?|gen(9|11|12lp))(-|$)/;

export function findDevice(name: string): Device {
  const spelled = name.toLowerCase().replaceAll("_", "-");
  const device = devices.find((candidate) => candidate.name === spelled || candidate.aliases.includes(spelled));
  if (device) return device;
  const choices = `the devices are ${devices.map((known) => known.name).join(", ")}`;
  if (otherProducts.test(spelled)) refuse("unsupported", `device "${name}" is not supported yet; ${choices}`);
  return refuse("invalid", `there is no device named "${name}"; ${choices}`);
}

export function deviceOfIpVersion(ipVersion: number): Device {
  const version = `${ipVersion >>> 22}.${(ipVersion >> 14) & 0xff}.${ipVersion & 0x3f}`;
  return (
    devices.find((device) => device.ipVersion === ipVersion) ??
    refuse("unsupported", `the device with IP version ${version} is not supported yet`)
  );
}

export function tokensFor(device: Device, registerCount: number): number {
  return device.tokenCounts[device.registerCounts.indexOf(registerCount)]!;
}

/** The largest work-group that a kernel of this width and register count can run. */
export function maxGroupSizeFor(device: Device, simdWidth: number, registerCount: number): number {
  const threads = device.threadsPerUnit[device.registerCounts.indexOf(registerCount)]! * device.unitsPerCore;
  return Math.min(device.maxGroupSize, threads * simdWidth);
}
