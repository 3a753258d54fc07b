/** In a graphics stage the lane bank spans the payload, so that an input is used where it lies and then makes room. */
import type { Device } from "@spv2gen/machine";
import { refuse } from "@spv2gen/stage";
import type { ThreadLayout } from "./frame.ts";

export interface StageBank {
  readonly layout: ThreadLayout;
  readonly units: number;
  readonly payloadUnits: number;
  /** The units that hold something else. */
  readonly blocked: readonly number[];
  /** The message that ends the thread has to come from the last registers. */
  readonly endsFromTop: boolean;
  /** A scalar that three sources make needs a move of its own, unless its place is a multiple of this. */
  readonly ternaryStride: number;
  /** The unit at which an input arrives. */
  unitOf(key: number): number;
}

export interface BankRequest {
  readonly name: string;
  readonly device: Device;
  readonly unitRegisters: number;
  readonly pushedRegisters: number;
  readonly ternaryStride: number;
  /** The registers after the plan's other parts, up to the temporary. */
  readonly firstFree: number;
  readonly temporary: number;
  /** The most units after the payload that may be used. */
  readonly budget: number;
}

export function stageBank(layout: ThreadLayout, request: BankRequest): StageBank {
  const { name, device, unitRegisters, pushedRegisters, firstFree, temporary, budget } = request;
  const { firstUnit, dispatchStart, end } = layout;
  const units = Math.floor((temporary - firstUnit) / unitRegisters);
  const taken = [
    ...layout.kept,
    [dispatchStart, dispatchStart + pushedRegisters],
    [end, Math.max(firstFree, firstUnit + (units - budget) * unitRegisters)],
  ];
  const blocked: number[] = [];
  for (let unit = 0; unit < units; unit++) {
    const register = firstUnit + unit * unitRegisters;
    if (taken.some(([first, after]) => first < after && register < after && register + unitRegisters > first))
      blocked.push(unit);
  }
  const unitOf = (key: number): number => {
    if (firstFree > temporary) refuse("limit", "the shader's inputs leave too few registers", { function: name });
    return (layout.byteOf(key) / device.registerBytes - firstUnit) / unitRegisters;
  };
  const payloadUnits = Math.min(units, Math.ceil((end - firstUnit) / unitRegisters));
  return {
    ternaryStride: request.ternaryStride,
    layout,
    units,
    payloadUnits,
    blocked,
    unitOf,
    endsFromTop: device.endOfThreadRegisters > 0,
  };
}
