import type { KernelInfo } from "@spv2gen/ir";
import { type Device, defaultRegisterCount, maxGroupSizeFor } from "@spv2gen/machine";
import { refuse, alignUp } from "@spv2gen/stage";
import type { Demand } from "./allocate/lifetimes.ts";
import { type PayloadLayout, localIdRegisters } from "./payload.ts";
import { type StageBank, stageBank } from "./shaders/bank.ts";
import type { StageFrame } from "./shaders/frame.ts";
import type { StagingNeeds } from "./virtual/message-lanes.ts";

export interface FlagPlan {
  /** The flags that hold conditions. */
  readonly flagCount: number;
  /** Each takes this many 16-bit flag subregisters. */
  readonly flagWords: number;
}

/**
 * How a kernel divides the register file. In order: `r0`, the local ids, the cross-thread data, the scalar bank, the
 * staging registers, the units for call arguments, the unit of spill addresses, the lane bank, and last the temporary, for
 * a step's own use.
 */
export interface RegisterPlan extends FlagPlan {
  readonly lanes: number;
  readonly registerCount: number;
  /** Registers that hold one dword for each lane. */
  readonly unitRegisters: number;
  readonly inlineData: number;
  readonly scalarBank: number;
  /** Where messages that are sent in parts are laid out. */
  readonly staging: number;
  readonly passed: number;
  readonly spillAddresses: number;
  readonly laneBank: number;
  readonly temporary: number;
  readonly capacity: Demand;
  /** Set for a graphics stage, whose pushed data is at `inlineData`. */
  readonly stageBank: StageBank | undefined;
}

export interface PlanRequest {
  readonly device: Device;
  readonly name: string;
  readonly info: KernelInfo;
  readonly payload: PayloadLayout;
  readonly passedUnits: number;
  readonly staging: StagingNeeds;
  readonly demand: Demand;
  readonly widestSimd: number;
  readonly frame?: StageFrame | undefined;
  /** The width for a frame that offers it. */
  readonly wantedLanes?: number | undefined;
  readonly simd: number | undefined;
  readonly registerBudget: number | undefined;
  readonly wantedRegisters?: number | undefined;
}

/** With fewer units than this, the longest message could not be placed. */
const fewestLaneUnits = 18;
const fewestScalars = 16;
/** Room for runs of units to be found, without moving others out of the way. */
const laneSlack = 2;
const scalarSlack = 4;
/** When it cannot have all that it wants, the scalar bank gets this share of the file. */
const scalarShare = 1 / 8;

const groupSizeOf = (info: KernelInfo): number | undefined =>
  info.requiredGroupSize?.reduce((product, size) => product * size);

const holdsGroup = (device: Device, info: KernelInfo, lanes: number, registerCount: number): boolean =>
  (groupSizeOf(info) ?? 0) <= maxGroupSizeFor(device, lanes, registerCount, info.shader !== undefined);

/** Unless more are asked for, or the work-group needs them, a dword for each lane fills at most two registers. */
function widestByChoice(device: Device, info: KernelInfo): number {
  const usual = device.registerBytes / 2;
  return holdsGroup(device, info, usual, defaultRegisterCount) ? usual : Math.max(...device.simdWidths);
}

/** Otherwise the larger file is a mode that only compute threads have. */
const hasVariableRegisters = (device: Device): boolean => device.registerCounts[0]! < defaultRegisterCount;

/** No plan for a kernel has more lanes. Selection needs this before the width is chosen. */
export function mostLanes(device: Device, info: KernelInfo, simd: number | undefined, widestSimd: number): number {
  const wanted = info.requiredSubgroupSize ?? simd ?? widestByChoice(device, info);
  // A width that the device lacks is refused with the plan.
  return device.simdWidths.includes(wanted) ? Math.min(wanted, widestSimd) : widestSimd;
}

/** Selection needs this too. */
export function planFlags(device: Device, info: KernelInfo, simd: number | undefined): FlagPlan {
  const flagWords = Math.max(widestByChoice(device, info), info.requiredSubgroupSize ?? simd ?? 0) / 16;
  const keepsLast = device.workarounds.guardNoMask || device.workarounds.agreeInHighHalves;
  return { flagWords, flagCount: (device.flagRegisters * 2) / flagWords - Number(keepsLast) };
}

/**
 * Chooses the SIMD width and the size of the register file from the demand alone: the widest code that fits the default
 * file, else the first larger file that fits, else whatever spills least.
 */
export function planRegisters(request: PlanRequest, chosenLanes?: number): RegisterPlan {
  const { device, demand, info, name, wantedRegisters } = request;
  const groupSize = groupSizeOf(info);
  const widths = chosenLanes === undefined ? allowedWidths(request, groupSize) : [chosenLanes];
  const plans = device.registerCounts
    .filter((registerCount) => registerCount >= defaultRegisterCount || wantedRegisters !== undefined)
    .filter((registerCount) => !request.frame || registerCount <= defaultRegisterCount || hasVariableRegisters(device))
    .flatMap((registerCount) => widths.map((lanes) => plan(request, lanes, registerCount)))
    .filter(({ lanes, registerCount }) => holdsGroup(device, info, lanes, registerCount));
  if (plans.length === 0)
    refuse("unsupported", `a work-group of ${groupSize} is larger than ${device.name} can run`, { function: name });
  const shortfall = ({ capacity }: RegisterPlan): number =>
    Math.max(0, demand.lanes + laneSlack - capacity.lanes) + Math.max(0, demand.scalars - capacity.scalars);
  const usable = plans.filter(({ capacity }) => capacity.lanes >= fewestLaneUnits);
  if (usable.length === 0)
    refuse("limit", "the arguments of the kernel and its calls leave too few registers", { function: name });
  const distance = ({ registerCount }: RegisterPlan): number =>
    Math.abs(registerCount - (wantedRegisters ?? registerCount));
  const best = usable.reduce((least, other) =>
    (distance(other) - distance(least) || shortfall(other) - shortfall(least)) < 0 ? other : least,
  );
  if (wantedRegisters !== undefined) return best;
  // A smaller file is worth having only if it makes room for more threads.
  const roomiest = device.registerCounts[device.threadsPerUnit.lastIndexOf(device.threadsPerUnit[0]!)]!;
  if (roomiest >= best.registerCount || best.registerCount > defaultRegisterCount) return best;
  const smaller = plan(request, best.lanes, roomiest);
  return shortfall(smaller) === 0 && smaller.capacity.lanes >= fewestLaneUnits ? smaller : best;
}

function allowedWidths(request: PlanRequest, groupSize: number | undefined): number[] {
  const { device, info, name, widestSimd, simd, frame, wantedLanes } = request;
  if (frame)
    return frame.widths.includes(wantedLanes!) ? [wantedLanes!] : frame.widths.filter((lanes) => lanes <= widestSimd);
  const possible = device.simdWidths.filter((lanes) => lanes <= widestSimd).reverse();
  const required = info.requiredSubgroupSize ?? (simd === undefined ? undefined : Math.min(simd, widestSimd));
  if (required === undefined) {
    // A group that a narrower thread holds would leave half of a wider one idle.
    const useful = possible.filter((lanes, index) => index === possible.length - 1 || (groupSize ?? lanes) > lanes / 2);
    return useful.filter((lanes) => lanes <= widestByChoice(device, info));
  }
  if (!possible.includes(required)) {
    refuse(
      "unsupported",
      `a subgroup size of ${required}; ${device.name} offers ${new Intl.ListFormat("en").format(device.simdWidths.map(String))}`,
      {
        function: name,
      },
    );
  }
  return [required];
}

function plan(
  { device, info, name, simd, payload, passedUnits, staging, demand, registerBudget, frame }: PlanRequest,
  lanes: number,
  registerCount: number,
): RegisterPlan {
  const { registerBytes } = device;
  const unitRegisters = (lanes * 4) / registerBytes;
  const scalarsPerRegister = registerBytes / 4;
  // Hardware that fills the registers itself gives each thread one, even with no ids to put there.
  const inlineData =
    1 + Math.max(Number(device.hardwareLoadsPayload), payload.localIdDimensions * localIdRegisters(device, lanes));
  const loadedRegisters = Math.ceil(Math.max(0, payload.usedBytes - device.inlineDataBytes) / registerBytes);
  const pushedRegisters = Math.ceil(payload.pushedBytes / registerBytes);
  const thread = frame?.lay(lanes, pushedRegisters);
  const scalarBank = thread?.end ?? inlineData + Number(device.inlineDataBytes > 0) + loadedRegisters;
  // It has room for a word for each lane.
  const temporary = registerCount - Math.ceil((lanes * 2) / registerBytes);
  const stagingRegisters = staging.registersFor(lanes);
  const otherUnits = passedUnits + 1;
  const mostSpare = temporary - scalarBank - stagingRegisters - (otherUnits + fewestLaneUnits) * unitRegisters;
  const spare = mostSpare - Math.max(0, demand.lanes + laneSlack - fewestLaneUnits) * unitRegisters;
  const ternaryStride = thread ? Math.ceil(device.ternaryDestinationAlignment / 4) : 1;
  const wanted =
    alignUp(Math.max(fewestScalars, ternaryStride * demand.scalars + scalarSlack), scalarsPerRegister) /
    scalarsPerRegister;
  const fewestScalarRegisters = fewestScalars / scalarsPerRegister;
  const share = thread ? 2 : Math.max(fewestScalarRegisters, Math.min(registerCount * scalarShare, mostSpare));
  const scalarRegisters =
    registerBudget === undefined ? Math.min(wanted, Math.max(spare, share)) : fewestScalarRegisters;
  const passed = scalarBank + scalarRegisters + stagingRegisters;
  const laneBank = passed + otherUnits * unitRegisters;
  const budget =
    registerBudget === undefined ? Infinity : Math.max(fewestLaneUnits, Math.floor(registerBudget / unitRegisters));
  const { flagCount, flagWords } = planFlags(device, info, simd);
  const bank =
    thread &&
    stageBank(thread, {
      ternaryStride,
      name,
      device,
      unitRegisters,
      pushedRegisters,
      firstFree: laneBank,
      temporary,
      budget,
    });
  return {
    flagCount,
    flagWords,
    lanes,
    registerCount,
    unitRegisters,
    inlineData: thread?.dispatchStart ?? inlineData,
    scalarBank,
    staging: passed - stagingRegisters,
    passed,
    spillAddresses: laneBank - unitRegisters,
    laneBank: thread?.firstUnit ?? laneBank,
    temporary,
    stageBank: bank,
    capacity: {
      lanes: bank
        ? bank.units - bank.blocked.length
        : Math.min(budget, Math.floor((temporary - laneBank) / unitRegisters)),
      scalars: scalarRegisters * scalarsPerRegister,
    },
  };
}
