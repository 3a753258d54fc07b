/** What the matrix extensions' cases cannot say of one kernel and one launch. */
import { compile } from "@spv2gen/compiler";
import { findDevice } from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";
import { expect, test } from "vitest";
import type { ExtensionCase } from "../conformance/extensions/case.ts";
import { formats, matrixOf } from "../conformance/extensions/matrices.ts";
import { Layout, Use, matrixType, oneSubgroup, storedTo } from "../conformance/extensions/matrix-memory.ts";
import { checkLaunches, checkOurs, spirvOf } from "../conformance/extensions/run.ts";
import { type Tiling, tiledLaunch, tiledProduct } from "../conformance/extensions/tiled-product.ts";

const bmg = findDevice("bmg");
const small: Tiling = { rows: 16, columns: 32, step: 32, style: "plain" };
const textOf = (input: Uint8Array | string, emit: "ir" | "genisa" | "asm") =>
  new TextDecoder().decode(compile(input, { device: "bmg", emit }).output);

test.each<Tiling>([
  small,
  { ...small, testsFirst: true },
  { ...small, style: "ahead" },
  { ...small, style: "cooperative", testsFirst: true },
])("more depth moves no more registers: %o", (tiling) => {
  const program = loadProgram(compile(spirvOf(tiledProduct(tiling), bmg), { device: "bmg", verify: true }).output);
  const [shallow, deep] = [32, 96].map((depth) => {
    const counts = { moves: 0, products: 0 };
    program.run({
      ...tiledLaunch(tiling, 16, 32, depth),
      trace({ text }) {
        counts.moves += Number(/mov \((16|32)\|/.test(text));
        counts.products += Number(text.includes("dpas"));
      },
    });
    return counts;
  });
  expect(deep).toEqual({ moves: shallow!.moves, products: 3 * shallow!.products });
});

test("tiles that are spilled give the same product", () => {
  const subject = { ...tiledProduct({ ...small, style: "ahead" }), options: { registerBudget: 56 } };
  expect(compile(spirvOf(subject, bmg), { device: "bmg", ...subject.options }).kernels[0]!.spillBytes).toBeGreaterThan(
    0,
  );
  checkOurs(subject, bmg);
});

const smallest = tiledProduct({ rows: 8, columns: 16, step: 16, style: "plain" });

test.each([
  ["ir", "mtl"],
  ["genisa", "bmg"],
] as const)("matrix rows survive as %s text, for %s", (emit, device) => {
  const binary = compile(textOf(spirvOf(smallest, bmg), emit), { device, verify: true }).output;
  expect(() => checkLaunches(smallest, findDevice(device), binary)).not.toThrow();
});

test("IR whose tile does not fit its vector is refused", () => {
  const text = textOf(spirvOf(smallest, bmg), "ir").replace(
    "i32 16, i32 8, i32 16, i32 16",
    "i32 16, i32 9, i32 16, i32 16",
  );
  expect(() => compile(text, { device: "bmg" })).toThrow("describe no matrices");
});

/** `%fill` stores a matrix whose components are each work-item's number of them. */
const filling = `
  OpExtension "SPV_KHR_cooperative_matrix"
  OpCapability CooperativeMatrixKHR
  OpCapability SubgroupDispatch
  %matrix = ${matrixType("u32", 8, 16, Use.Sums)}
  %fill = OpFunction %void DontInline %fn_void_global_u32
  %out = OpFunctionParameter %global_u32
  %start = OpLabel
  %length = OpCooperativeMatrixLengthKHR %u32 %matrix
  %lengths = OpCompositeConstruct %matrix %length
  OpCooperativeMatrixStoreKHR %out %lengths %u32_0 %u32_16
  OpReturn
  OpFunctionEnd`;

test.each(["bmg", "dg2"])("kernels with different subgroup sizes share a function on %s", (name) => {
  const device = findDevice(name);
  const kernels = device.simdWidths.map(
    (lanes) => `
      OpEntryPoint Kernel %k${lanes} "k${lanes}"
      OpExecutionMode %k${lanes} SubgroupSize ${lanes}
      %k${lanes} = OpFunction %void None %fn_void_global_u32
      %out${lanes} = OpFunctionParameter %global_u32
      %start${lanes} = OpLabel
      %call${lanes} = OpFunctionCall %void %fill %out${lanes}
      OpReturn
      OpFunctionEnd`,
  );
  const subject: ExtensionCase = {
    name: "shared",
    source: filling + kernels.join(""),
    launch: () =>
      device.simdWidths.map((lanes) => ({
        ...oneSubgroup(lanes, [
          storedTo(
            matrixOf(8, 16, () => 128 / lanes),
            formats.i32,
            { layout: Layout.Rows, stride: 16 },
          ),
        ]),
        kernel: `k${lanes}`,
      })),
  };
  expect(() => checkOurs(subject, device)).not.toThrow();
});

test("a library's matrices settle its SIMD width", () => {
  const text = textOf(spirvOf({ name: "library", source: `; export: fill\n${filling}` }, bmg), "asm");
  expect(text).toMatch(/\(16\|M0\)/);
  expect(text).not.toMatch(/\(32\|M0\)/);
});

test("a cache control reaches a 2D block message", () => {
  const controls = `OpExtension "SPV_INTEL_cache_controls"
    OpCapability CacheControlsINTEL
    OpDecorate %a CacheControlLoadINTEL 0 StreamingINTEL\n`;
  const text = textOf(spirvOf({ ...smallest, source: controls + String(smallest.source) }, bmg), "asm");
  expect(text.match(/2d block load.*/g)).toEqual([
    "2d block load, d16, streaming cached",
    "2d block load, d16, packed",
  ]);
});
