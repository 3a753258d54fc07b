/** The message that ends a thread must come from the end of the register file, so all its sources lie there in turn. */
import type { VirtualCode } from "../virtual/code.ts";
import type { Temp } from "../virtual/ref.ts";
import type { Step } from "../virtual/step.ts";
import { free } from "./bank.ts";
import type { LiveRoutine } from "./lifetimes.ts";
import type { Residence } from "./residence.ts";

/** It has two sources or more, each of one unit. */
export const lastRowIn = (units: number, code: VirtualCode, step: Step): number => units - code.sourceCount(step);

export function gatherLast({ code, variableOf }: LiveRoutine, residence: Residence, step: Step): void {
  const { lanes } = residence;
  const first = code.sourceSlot(step);
  const row = lastRowIn(lanes.size, code, step);
  const variableAt = (place: number): Temp => variableOf[code.tempAt(first + place - row)]! as Temp;
  const isSettled = (place: number): boolean => residence.places[variableAt(place)] === place;
  const pending: number[] = [];
  for (let place = row; place < lanes.size; place++) {
    code.setPlace(first + place - row, place);
    if (isSettled(place)) residence.pin(variableAt(place));
    else pending.push(place);
  }
  for (const place of pending) if (lanes.owners[place] === free) residence.reserve(lanes, place, 1);
  for (const place of pending) {
    const owner = lanes.owners[place]! as Temp;
    if (owner <= free) continue;
    // Only the message's own sources are still alive, so there is room elsewhere.
    const aside = lanes.find(1, residence.position, false);
    residence.move(owner, aside, place);
    residence.evict(owner);
    residence.occupy(owner, aside);
    residence.reserve(lanes, place, 1);
  }
  for (const place of pending) residence.copyTo(variableAt(place), place);
}
