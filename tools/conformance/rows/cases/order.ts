/** Barriers, fences and waits. The simulator has no caches and draws pixels in order, so most are checked at the message. */
import assert from "node:assert/strict";
import { Op } from "@spv2gen/ir";
import {
  type Device,
  type Instruction,
  LscOperation,
  Opcode,
  SharedFunction,
  lscOperationOf,
  samplerFlushDescriptor,
} from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { kernelText } from "../../../../packages/compiler/test/ir-kernel.ts";
import type { RowCase } from "../case.ts";
import { instructionsOf, runWords, wordsText } from "../words.ts";

const items = 96;

/** The message type of the data cache's fence, in bits 14 to 18. */
const dataCacheFence = 7;

function isFence({ subfunction, descriptor }: Instruction, device: Device, lscUnit: SharedFunction): boolean {
  const unit: SharedFunction = subfunction;
  if (device.hasLoadStoreCache) return unit === lscUnit && lscOperationOf(descriptor) === LscOperation.Fence;
  return unit === SharedFunction.DataCache0 && ((descriptor >> 14) & 31) === dataCacheFence;
}

/** A store, the row, and a load of what was stored. `isIts` tells the row's message, which must lie between the two. */
function betweenAccesses(
  op: Op,
  call: string,
  restsOn: string,
  isIts: (send: Instruction, device: Device) => boolean,
): RowCase {
  const body = `store i32 %id, PTR %own\ncall void ${call}\n%back = load i32, PTR %own
    %next = getelementptr i8, PTR %own, i32 4\nstore i32 %back, PTR %next`;
  return {
    name: call,
    rows: [op],
    source: () => wordsText("kernel", items, body),
    options: { simd: 16 },
    evidence: "messages",
    restsOn,
    check(binary, device) {
      runWords(binary, "kernel", items, new Uint32Array(1)).forEach((words, item) => assert.equal(words[1], item));
      const sends = instructionsOf(binary, device, Opcode.Send, Opcode.Sendc);
      assert.equal(sends.filter((send) => isIts(send, device)).length, 1);
      const own = sends.findIndex((send) => isIts(send, device));
      assert.ok(
        sends[own - 1]!.src1Length > 0 && sends[own + 1]!.src1Length === 0,
        "it lies between the store and the load",
      );
    },
  };
}

const isPixelFence = (send: Instruction, device: Device): boolean =>
  send.opcode === Opcode.Sendc && isFence(send, device, SharedFunction.Ugm);
const pixelFenceSource = "IGC's `emitUAVSerialize`, and Mesa's interlock: a fence sent by `sendc`";

export const cases: RowCase[] = [
  {
    name: "threads exchange words in local memory",
    rows: [Op.Barrier, Op.MemoryFence, Op.StoreRaw, Op.LoadRaw],
    source: () =>
      wordsText(
        "kernel",
        items,
        `%at = shl i32 %id, 2
         call void @GenISA_storeraw_indexed.4(ptr addrspace(3) @shared, i32 %at, i32 %id)
         call void @GenISA_memoryfence.Workgroup_Acquire_Release_Local()
         call void @GenISA_threadgroupbarrier()
         %opposite = sub i32 ${4 * (items - 1)}, %at
         %x = call i32 @GenISA_ldraw_indexed.4(ptr addrspace(3) @shared, i32 %opposite)
         store i32 %x, PTR %own`,
        { globals: `@shared = internal addrspace(3) global [${items} x i32] undef, align 4` },
      ),
    evidence: "values",
    check: (binary) =>
      runWords(binary, "kernel", items, new Uint32Array(1)).forEach(([word], item) =>
        assert.equal(word, items - 1 - item),
      ),
  },
  {
    name: "a texel is written, fenced and read back",
    rows: [Op.TypedWrite, Op.TypedMemoryFence, Op.TypedRead],
    source: kernelText(
      { "%image": "readwrite image2d_t" },
      `call void @GenISA_typedwrite.Plane(i64 %image, i32 %id, i32 0, i32 0, i32 0, i32 %id, i32 0, i32 0, i32 0)
       call void @GenISA_typedmemoryfence()
       %texel = call <4 x i32> @GenISA_typedread.Plane(i64 %image, i32 %id, i32 0, i32 0, i32 0)
       %red = extractelement <4 x i32> %texel, i32 0
       %twice = add i32 %red, %red
       call void @GenISA_typedwrite.Plane(i64 %image, i32 %id, i32 0, i32 0, i32 0, i32 %twice, i32 0, i32 0, i32 0)`,
    ),
    evidence: "values",
    check(binary, device) {
      const data = new Uint32Array(4).fill(9);
      const image = {
        kind: "image",
        type: "image_2d",
        size: [4, 1],
        order: "r",
        channelType: "unsigned_int32",
        data,
      } as const;
      loadProgram(binary).run({ global: [4], arguments: [image] });
      assert.deepEqual([...data], [0, 2, 4, 6]);
      const sends = instructionsOf(binary, device, Opcode.Send);
      const fences = sends.filter((send) => isFence(send, device, SharedFunction.Tgm));
      assert.ok(fences.length >= (device.workarounds.repeatTypedFences ? 2 : 1));
    },
  },
  betweenAccesses(
    Op.FlushSampler,
    "@GenISA_flushsampler()",
    "the flush that IGC sends after a fence on images",
    ({ subfunction, descriptor }) =>
      subfunction === (SharedFunction.Sampler as number) && descriptor === samplerFlushDescriptor,
  ),
  betweenAccesses(Op.UavSerializeAll, "@GenISA_uavSerializeAll()", pixelFenceSource, isPixelFence),
  betweenAccesses(Op.UavSerializeOnResID, "@GenISA_uavSerializeOnResID(i32 1)", pixelFenceSource, isPixelFence),
];
