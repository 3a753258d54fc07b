import type { KernelInfo } from "@spv2gen/ir";
import { type Device, defaultRegisterCount, maxGroupSizeFor } from "@spv2gen/machine";
import { refuse, alignUp } from "@spv2gen/stage";
import type { Demand } from "./allocate/lifetimes.ts";
import { type PayloadLayout, localIdRegisters } from "./payload.ts";

/**
 * How a kernel divides the register file. In order: `r0`, the local ids, the cross-thread data, the scalar bank, the
 * units for call arguments, the unit of spill addresses, the lane bank, and one last register for a step's own use.
 */
export interface RegisterPlan {
  readonly lanes: number;
  readonly registerCount: number;
  /** Registers that hold one dword for each lane. */
  readonly unitRegisters: number;
  readonly inlineData: number;
  readonly scalarBank: number;
  readonly passed: number;
  readonly spillAddresses: number;
  readonly laneBank: number;
  readonly temporary: number;
  readonly capacity: Demand;
}

export interface PlanRequest {
  readonly device: Device;
  readonly name: string;
  readonly info: KernelInfo;
  readonly payload: PayloadLayout;
  readonly passedUnits: number;
  readonly demand: Demand;
  readonly widestSimd: number;
  readonly simd: number | undefined;
  readonly registerBudget: number | undefined;
}

/** With fewer units than this, the longest message could not be placed. */
const fewestLaneUnits = 18;
const fewestScalars = 16;
/** Room for runs of units to be found, without moving others out of the way. */
const laneSlack = 2;
const scalarSlack = 4;
/** When it cannot have all that it wants, the scalar bank gets this share of the file. */
const scalarShare = 1 / 8;

/**
 * Chooses the SIMD width and the size of the register file from the demand alone: the widest code that fits the default
 * file, else the first larger file that fits, else whatever spills least.
 */
export function planRegisters(request: PlanRequest): RegisterPlan {
  const { device, demand, info, name } = request;
  const groupSize = info.requiredGroupSize?.reduce((product, size) => product * size);
  const widths = allowedWidths(request, groupSize);
  const plans = device.registerCounts
    .filter((registerCount) => registerCount >= defaultRegisterCount)
    .flatMap((registerCount) => widths.map((lanes) => plan(request, lanes, registerCount)))
    .filter(({ lanes, registerCount }) => (groupSize ?? 0) <= maxGroupSizeFor(device, lanes, registerCount));
  if (plans.length === 0)
    refuse("unsupported", `a work-group of ${groupSize} is larger than ${device.name} can run`, { function: name });
  const shortfall = ({ capacity }: RegisterPlan): number =>
    Math.max(0, demand.lanes + laneSlack - capacity.lanes) + Math.max(0, demand.scalars - capacity.scalars);
  const usable = plans.filter(({ capacity }) => capacity.lanes >= fewestLaneUnits);
  if (usable.length === 0)
    refuse("limit", "the arguments of the kernel and its calls leave too few registers", { function: name });
  return usable.reduce((best, other) => (shortfall(other) < shortfall(best) ? other : best));
}

function allowedWidths({ device, info, name, widestSimd, simd }: PlanRequest, groupSize: number | undefined): number[] {
  const possible = device.simdWidths.filter((lanes) => lanes <= widestSimd).reverse();
  const required = info.requiredSubgroupSize ?? (simd === undefined ? undefined : Math.min(simd, widestSimd));
  if (required === undefined) {
    // A group that a narrower thread holds would leave half of a wider one idle.
    return possible.filter((lanes, index) => index === possible.length - 1 || (groupSize ?? lanes) > lanes / 2);
  }
  if (!possible.includes(required)) {
    refuse("unsupported", `a subgroup size of ${required}; ${device.name} offers ${device.simdWidths.join(" and ")}`, {
      function: name,
    });
  }
  return [required];
}

function plan(
  { device, payload, passedUnits, demand, registerBudget }: PlanRequest,
  lanes: number,
  registerCount: number,
): RegisterPlan {
  const { registerBytes } = device;
  const unitRegisters = (lanes * 4) / registerBytes;
  const scalarsPerRegister = registerBytes / 4;
  const inlineData = 1 + payload.localIdDimensions * localIdRegisters(device, lanes);
  const scalarBank =
    inlineData + 1 + Math.ceil(Math.max(0, payload.usedBytes - device.inlineDataBytes) / registerBytes);
  const temporary = registerCount - 1;
  const otherUnits = passedUnits + 1;
  const spare =
    temporary - scalarBank - (otherUnits + Math.max(fewestLaneUnits, demand.lanes + laneSlack)) * unitRegisters;
  const wanted =
    alignUp(Math.max(fewestScalars, demand.scalars + scalarSlack), scalarsPerRegister) / scalarsPerRegister;
  const scalarRegisters =
    registerBudget === undefined
      ? Math.min(wanted, Math.max(spare, registerCount * scalarShare))
      : fewestScalars / scalarsPerRegister;
  const passed = scalarBank + scalarRegisters;
  const laneBank = passed + otherUnits * unitRegisters;
  const budget =
    registerBudget === undefined ? Infinity : Math.max(fewestLaneUnits, Math.floor(registerBudget / unitRegisters));
  return {
    lanes,
    registerCount,
    unitRegisters,
    inlineData,
    scalarBank,
    passed,
    spillAddresses: laneBank - unitRegisters,
    laneBank,
    temporary,
    capacity: {
      lanes: Math.min(budget, Math.floor((temporary - laneBank) / unitRegisters)),
      scalars: scalarRegisters * scalarsPerRegister,
    },
  };
}
