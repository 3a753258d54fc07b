/** What older devices do with sequences, run on many work-items at once. */
import { describe, expect, test } from "vitest";
import { compiled, kernelText, loaded } from "./ir-kernel.ts";

const items = 96;
const everyItem = Array.from({ length: items }, (_, item) => item);
const parameters = { "%out": "long*", "%in": "long*" };

/** A body has `%source` and `%mine`, its 32 bytes of each buffer. */
const kernel = (body: string) =>
  kernelText(
    parameters,
    `%id64 = zext i32 %id to i64
    %offset = shl i64 %id64, 5
    %source = getelementptr i8, ptr addrspace(1) %in, i64 %offset
    %mine = getelementptr i8, ptr addrspace(1) %out, i64 %offset
    ${body}`,
  );
const storeAll = (type: string, names: readonly string[], bytes: number) =>
  names
    .map(
      (name, index) => `%to${index} = getelementptr i8, ptr addrspace(1) %mine, i64 ${index * bytes}
      store ${type} ${name}, ptr addrspace(1) %to${index}, align ${bytes}`,
    )
    .join("\n");
const loadTwo = (type: string) => `%pair = load <2 x ${type}>, ptr addrspace(1) %source, align 8
  %x = extractelement <2 x ${type}> %pair, i32 0
  %y = extractelement <2 x ${type}> %pair, i32 1`;

describe.each(["skl", "tgllp", "dg2", "mtl", "bmg"])("on %s", (device) => {
  function run(text: string, input: ArrayBufferView): ArrayBuffer {
    const out = new Uint8Array(items * 32);
    const buffers = [out, input].map((data) => ({ kind: "buffer" as const, data }));
    loaded(text, { device }).run({ global: [items], local: [items], arguments: buffers, mathErrorSeed: 1 });
    return out.buffer;
  }

  test("doubles are correctly rounded", () => {
    const input = Float64Array.from({ length: items * 4 }, (_, at) => Math.sin(at) * 2 ** (((at * 37) % 2098) - 1074));
    const body = `${loadTwo("double")}
      %sum = fadd double %x, %y
      %product = fmul double %x, %y
      %quotient = fdiv double %x, %y
      %root = call double @llvm.sqrt.f64(double %x)
      ${storeAll("double", ["%sum", "%product", "%quotient", "%root"], 8)}`;
    const expected = everyItem.flatMap((item) => {
      const [x, y] = input.subarray(4 * item);
      return [x + y, x * y, x / y, Math.sqrt(x)];
    });
    expect([...new Float64Array(run(kernel(body), input))]).toEqual(expected);
  });

  test("words divide and average", () => {
    const input = Int32Array.from({ length: items * 8 }, (_, at) => (Math.imul(at + 1, 0x9e3779b1) >> (at % 23)) | 1);
    const operations = ["sdiv", "udiv", "srem", "urem"];
    const body = `${loadTwo("i32")}
      ${operations.map((name) => `%${name} = ${name} i32 %x, %y`).join("\n")}
      %signed = call i32 @GenISA_builtin.s_rhadd.i32(i32 %x, i32 %y)
      %unsigned = call i32 @GenISA_builtin.u_rhadd.i32(i32 %x, i32 %y)
      ${storeAll("i32", [...operations.map((name) => `%${name}`), "%signed", "%unsigned"], 4)}`;
    const expected = everyItem.flatMap((item) => {
      const [x, y] = input.subarray(8 * item);
      const [u, v] = [x >>> 0, y >>> 0];
      return [x / y, u / v, x % y, u % v, Math.ceil((x + y) / 2), Math.ceil((u + v) / 2), 0, 0];
    });
    expect(new Int32Array(run(kernel(body), input))).toEqual(Int32Array.from(expected));
  });

  test.each([
    ["i64", "Add", "4294967295", BigInt64Array, (count: number) => BigInt(count) * 4294967295n],
    ["i16", "Add", "1000", Uint16Array, (count: number) => (count * 1000) & 0xffff],
    ["float", "FAdd", "1.5", Float32Array, (count: number) => count * 1.5],
    ["double", "FAdd", "1.5", Float64Array, (count: number) => count * 1.5],
  ])("every work-item gets its own turn at an atomic on %s", (type, operation, step, View, after) => {
    const bytes = View.BYTES_PER_ELEMENT;
    const body = `store i64 0, ptr addrspace(3) @total, align 8
      call void @GenISA_memoryfence.Workgroup_Acquire_Release_Local()
      call void @GenISA_threadgroupbarrier()
      %near = getelementptr i8, ptr addrspace(3) @total, i64 ${8 - bytes}
      %far = getelementptr i8, ptr addrspace(1) %in, i64 ${8 - bytes}
      %local = call ${type} @GenISA_atomic.${operation}(ptr addrspace(3) %near, ${type} ${step})
      %global = call ${type} @GenISA_atomic.${operation}(ptr addrspace(1) %far, ${type} ${step})
      ${storeAll(type, ["%local", "%global"], bytes)}`;
    const text = `@total = internal addrspace(3) global [8 x i8] undef, align 8\n${kernel(body)}`;
    const out = new View(run(text, new Uint8Array(8)));
    for (const index of [0, 1])
      expect(new Set(everyItem.map((item) => out[(item * 32) / bytes + index]))).toEqual(new Set(everyItem.map(after)));
  });
});

test("what a device cannot offer is refused by name", () => {
  const requiring = (field: string) => kernel("").replace('!"pieces:"', `${field}, $&`);
  const subgroup = requiring('!"requiredSubgroupSize:", i64 8');
  const group = requiring('!"requiredGroupSize:", !{i64 512, i64 1, i64 1}');
  expect(() => compiled(subgroup, { device: "tgllp,bmg" })).toThrow(/subgroup size of 8; bmg offers 16 and 32/);
  expect(() => compiled(group, { device: "tgllp,skl" })).toThrow(/work-group of 512 is larger than skl can run/);
  const image = kernelText({ "%in": "image2d_t" }, "");
  expect(() => compiled(image, { device: "dg2,pvc" })).toThrow(/pvc has no images/);
});

test("an address in halves is summed where its message reads it", () => {
  const text = kernel("store i32 %id, ptr addrspace(1) %mine, align 4");
  const assembly = new TextDecoder().decode(compiled(text, { device: "tgllp", emit: "asm" }));
  expect(assembly).toMatch(/mad \(8\|M0\) +r\d+\.0<2>:d/);
  expect(assembly).not.toMatch(/addc|mov \(8\|M0\) +r\d+\.\d<2>/);
});
