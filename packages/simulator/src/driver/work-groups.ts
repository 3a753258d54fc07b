/** Runs the work-groups of a dispatch, one after another. */
import { type Triple, cacheLineBytes } from "@spv2gen/machine";
import { alignUp } from "@spv2gen/stage";
import { Group, type Progress, type Work } from "../group.ts";
import { Region, poisoned } from "../memory.ts";
import type { Resources } from "../resources.ts";
import type { Dispatch } from "./dispatch.ts";
import { groupCountOf, groupIdOf, volumeOf } from "./geometry.ts";
import { barrierIdOf, heapAddress, startThread } from "./thread-header.ts";

export function runWorkGroups(resources: Resources, dispatch: Dispatch, progress: Progress): void {
  const { threads, localIds, enqueuedSize, offset, size } = dispatch;
  // A prologue may fetch all of the payload's last cache line.
  const indirect = poisoned(alignUp(dispatch.indirectData.length, cacheLineBytes));
  indirect.set(dispatch.indirectData);
  const indirectData = new Region("the payload", indirect, false, 0, heapAddress);
  const group = new Group(resources, { threads, indirectData, barrierWord: barrierIdOf(resources.device) }, progress);
  let id: Triple;
  const work: Work = {
    start: (thread) => startThread(thread, dispatch, id, progress.groupsStarted),
    describe({ index }, lane) {
      const local = localIds[Math.min(index * resources.kernel.simdWidth + lane, volumeOf(size) - 1)]!;
      const item = local.map((part, axis) => offset[axis]! + id[axis]! * enqueuedSize[axis]! + part);
      return `work-item ${item.join(",")} (group ${id.join(",")}, thread ${index}, lane ${lane})`;
    },
  };
  const count = groupCountOf(dispatch);
  for (let number = 0; number < count; number++) {
    id = groupIdOf(dispatch, progress.reversed ? count - 1 - number : number);
    group.run(work);
  }
}
