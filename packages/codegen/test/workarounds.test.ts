import { type Workaround, checkCode, decode, findDevice } from "@spv2gen/machine";
import { type CodegenOptions, generate } from "@spv2gen/codegen";
import { lower } from "@spv2gen/genisa";
import { parseAssembly } from "@spv2gen/machine/parse";
import { expect, test } from "vitest";
import { Workarounds } from "../src/emit/workarounds.ts";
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
const narrowsDouble = `${id}
  %wide = load double, ptr addrspace(1) %at, align 8
  %narrow = fptrunc double %wide to float
  %sum = fadd double %wide, 1.0
  store double %sum, ptr addrspace(1) %at, align 8
  %bits = bitcast float %narrow to i32
  ${store("%bits")}`;
const fencesLocalLoad = `${id}
  %cell = inttoptr i32 %id to ptr addrspace(3)
  %word = load volatile i32, ptr addrspace(3) %cell, align 4
  call void @GenISA_memoryfence.Workgroup_Acquire_Release_Local()
  ${store("%word")}`;

const cases: [Workaround, string, string, CodegenOptions?][] = [
  ["settleFlagsBeforeEnd", "skl", unreadFlag],
  ["switchAfterControlWrite", "skl", floats],
  ["clearNotificationBeforeBarrier", "skl", waits],
  ["fenceWritesBeforeEnd", "tgllp", plain],
  ["clearAccumulatorBeforeEnd", "tgllp", plain],
  ["guardNoMask", "tgllp", branches],
  ["selectBeforeDivergence", "tgllp", branches],
  ["clearAddressRegister", "tgllp", shuffles],
  ["fenceUncachedWritesBeforeEnd", "dg2", plain],
  ["selectBeforeEnd", "dg2", plain, { registers: 256 }],
  ["awaitLocalLoadsBeforeFence", "dg2", fencesLocalLoad],
  ["separateFloatPaths", "pvc", narrowsDouble],
];

test.each(cases)("code for a device without %s breaks the rules of %s", (workaround, name, body, options) => {
  const device = findDevice(name);
  const problemsWith = (isOn: boolean) => {
    const target = { ...device, workarounds: { ...device.workarounds, [workaround]: isOn } };
    const [kernel] = generate({ simd: device.simdWidths[0], ...options }).run(
      lower(target).run(kernelOf(body)),
    ).kernels;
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

test("on bmg, an instruction goes between two products that read one register in different ways", () => {
  const device = findDevice("bmg");
  const products = parseAssembly(
    `mul (16|M0) r2.0<1>:d r4.0<1;1,0>:d r6.1<2;1,0>:uw
    mul (16|M0) r3.0<1>:d r5.0<1;1,0>:d r6.0<2;1,0>:uw`,
    device,
  );
  const code = [];
  const workarounds = new Workarounds(device, undefined, undefined, (added) => code.push(added));
  for (const product of products) {
    workarounds.prepareFor(product);
    code.push(product);
  }
  expect(checkCode(products, device, 128).join()).toContain("multiply-conflict");
  expect(checkCode(code, device, 128)).toEqual([]);
});
