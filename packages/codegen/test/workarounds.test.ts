import { type Workaround, checkCode, decode, findDevice } from "@spv2gen/machine";
import { generate } from "@spv2gen/codegen";
import { lower } from "@spv2gen/genisa";
import { expect, test } from "vitest";
import { kernelOf, simulate } from "./run.ts";

const id = "%id = call i32 @GenISA_DCL_SystemValue.LocalId()\n%at = getelementptr i8, ptr addrspace(1) %out, i32 %id";
const store = (value: string) => `store i32 ${value}, ptr addrspace(1) %at, align 4\nret void`;
const plain = `${id}\n${store("%id")}`;
const branches = `${id}
  %odd = icmp ult i32 %id, 3
  br i1 %odd, label %then, label %end
then:
  %shared = load volatile i32, ptr addrspace(1) %out, align 4
  store i32 %shared, ptr addrspace(1) %at, align 4
  br label %end
end:
  ret void`;
const shuffles = `${id}\n%other = call i32 @GenISA_WaveShuffleIndex.i32(i32 %id, i32 %id)\n${store("%other")}`;
const floats = `${id}\n%f = uitofp i32 %id to float\n%bits = bitcast float %f to i32\n${store("%bits")}`;
const unreadFlag = `${id}\n%small = icmp ult i32 %id, 3\n%all = sext i1 %small to i32\n${store("%all")}`;
const waits = `${id}\ncall void @GenISA_threadgroupbarrier()\n${store("%id")}`;

const cases: [Workaround, string, string][] = [
  ["settleFlagsBeforeEnd", "skl", unreadFlag],
  ["switchAfterControlWrite", "skl", floats],
  ["clearNotificationBeforeBarrier", "skl", waits],
  ["fenceWritesBeforeEnd", "tgllp", plain],
  ["clearAccumulatorBeforeEnd", "tgllp", plain],
  ["guardNoMask", "tgllp", branches],
  ["selectBeforeDivergence", "tgllp", branches],
  ["clearAddressRegister", "tgllp", shuffles],
  ["fenceUncachedWritesBeforeEnd", "dg2", plain],
];

test.each(cases)("code for a device without %s breaks the rules of %s", (workaround, name, body) => {
  const device = findDevice(name);
  const problemsWith = (isOn: boolean) => {
    const target = { ...device, workarounds: { ...device.workarounds, [workaround]: isOn } };
    const [kernel] = generate({ simd: 8 }).run(lower(target).run(kernelOf(body))).kernels;
    return checkCode(decode(kernel!.code, device), device, kernel!.registerCount);
  };
  expect(problemsWith(true)).toEqual([]);
  expect(problemsWith(false)).not.toEqual([]);
});

test("on tgllp, a store that straddles a multiple of 4 GiB is sent in parts", () => {
  const device = findDevice("tgllp");
  const body = `%id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 32
    %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    ${store("%id")}`;
  const runWith = (agreeInHighHalves: boolean) => {
    const target = { ...device, workarounds: { ...device.workarounds, agreeInHighHalves } };
    const out = new Uint32Array(16 * 8);
    simulate(generate().run(lower(target).run(kernelOf(body))), 16, [out]);
    return out.filter((_, index) => index % 8 === 0);
  };
  expect([...runWith(true)]).toEqual([...Array(16).keys()]);
  expect(() => runWith(false)).toThrow("differ in the high half");
});
