import { describe, expect, test } from "vitest";
import { type Options, assembly, compiled, kernelText, loaded } from "./ir-kernel.ts";

const configurations: readonly Options[] = [
  { simd: 32 },
  { simd: 16, optimize: false },
  { simd: 32, registerBudget: 1 },
];
/** At either width the last thread has one lane. */
const items = 65;

const parameters = { "%in": "long*", "%out": "long*" };

/** A body may use `%x`, an i64 of its own, and `%lane`. Work-items whose `%x` has bit 20 set skip `divergent`. */
function kernel(uniform: string, divergent: string) {
  return kernelText(
    parameters,
    `%lane = call i32 @GenISA_simdLaneId()
    %id64 = zext i32 %id to i64
    %offset = shl i64 %id64, 3
    %source = getelementptr i8, ptr addrspace(1) %in, i64 %offset
    %mine = getelementptr i8, ptr addrspace(1) %out, i64 %offset
    %x = load i64, ptr addrspace(1) %source, align 8
    %word = trunc i64 %x to i32
    ${uniform}
    %bit = and i32 %word, ${1 << 20}
    %runs = icmp eq i32 %bit, 0
    br i1 %runs, label %some, label %done
  some:
    ${divergent}
    br label %done
  done:`,
  );
}

const store = (row: number, typedValue: string) => `
  %place${row} = getelementptr i8, ptr addrspace(1) %mine, i64 ${row * items * 8}
  store ${typedValue}, ptr addrspace(1) %place${row}, align 8`;

/** Neighbours often share their high half. */
const inputs = BigUint64Array.from({ length: items }, (_, item) => {
  const low = Math.imul(item * item + 7, 0x9e3779b1) >>> 0;
  return (BigInt((low % 3) - 1) << 32n) + BigInt(low | 1);
});
const runs = (item: number) => (inputs[item]! & (1n << 20n)) === 0n;
const wordOf = (item: number) => BigInt.asUintN(32, inputs[item]!);

function run(text: string, rows: number, options: Options) {
  const out = new BigUint64Array(rows * items);
  const buffers = [inputs, out].map((data) => ({ kind: "buffer" as const, data }));
  loaded(text, options).run({ global: [items], local: [items], arguments: buffers });
  return Array.from({ length: rows }, (_, row) => [...out.subarray(row * items, (row + 1) * items)]);
}

const everyItem = Array.from({ length: items }, (_, item) => item);
/** The work-items that share an aligned run with one. */
const sharing = (item: number, span: number) =>
  everyItem.filter((other) => Math.floor(other / span) === Math.floor(item / span));
const activeWith = (item: number, span: number) => sharing(item, span).filter(runs);
const whereRuns = (result: (item: number) => bigint) => everyItem.map((item) => (runs(item) ? result(item) : 0n));
const maskOf = (peers: readonly number[], width: number) =>
  peers.reduce((mask, peer) => mask | (1n << BigInt(peer % width)), 0n);

/** Each form's call, and the work-items that it combines. */
const forms: readonly (readonly [row: string, size: string, peers: (item: number, width: number) => number[]])[] = [
  ["WaveAll", "", activeWith],
  ["WavePrefix", "", (item, width) => activeWith(item, width).filter((other) => other < item)],
  ...[1, 2, 4, 8, 16, 32, 64].map(
    (size) =>
      [
        "WaveClustered",
        `, i32 ${size}`,
        (item: number, width: number) => activeWith(item, Math.min(size, width)),
      ] as const,
  ),
  ["workgroupAll", "", () => everyItem],
  ["workgroupPrefix", "", (item) => everyItem.slice(0, item)],
];

/** `toBits` gives the IR that makes an i64 of a result, and `fold` that result. */
function checkForms(
  prepare: string,
  type: string,
  combiner: string,
  toBits: (result: string, row: number) => string,
  fold: (peers: number[]) => bigint,
) {
  const calls = (inGroup: boolean) =>
    forms
      .map(([name, size], row) =>
        name.startsWith("workgroup") === inGroup
          ? `%r${row} = call ${type} @GenISA_${name}.${combiner}(${type} %own${size})\n${toBits(`%r${row}`, row)}`
          : "",
      )
      .join("\n");
  const text = kernel(`${prepare}\n${calls(true)}`, calls(false));
  const inHalves: Options[] = type === "i64" || type === "double" ? [{ device: "tgllp", simd: 16 }] : [];
  for (const options of [...configurations, ...inHalves]) {
    const wanted = forms.map(([name, , peers]) =>
      everyItem.map((item) => (name.startsWith("workgroup") || runs(item) ? fold(peers(item, options.simd!)) : 0n)),
    );
    expect(run(text, forms.length, options)).toEqual(wanted);
  }
}

describe.each([8, 16, 32, 64])("i%i", (bits) => {
  const signed = (value: bigint) => BigInt.asIntN(bits, value);
  const sign = 1n << BigInt(bits - 1);
  const combiners: [string, bigint, (a: bigint, b: bigint) => bigint][] = [
    ["Add", 0n, (a, b) => a + b],
    ["Mul", 1n, (a, b) => a * b],
    ["And", -1n, (a, b) => a & b],
    ["Or", 0n, (a, b) => a | b],
    ["Xor", 0n, (a, b) => a ^ b],
    ["SMin", sign - 1n, (a, b) => (signed(a) < signed(b) ? a : b)],
    ["SMax", sign, (a, b) => (signed(a) > signed(b) ? a : b)],
    ["UMin", 2n * sign - 1n, (a, b) => (a < b ? a : b)],
    ["UMax", 0n, (a, b) => (a > b ? a : b)],
  ];
  test.each(combiners)("%s", (combiner, identity, combine) => {
    const cut = (value: bigint) => BigInt.asUintN(bits, value);
    checkForms(
      bits === 64 ? "%own = add i64 %x, 0" : `%own = trunc i64 %x to i${bits}`,
      `i${bits}`,
      combiner,
      (result, row) => store(row, `i${bits} ${result}`),
      (peers) => cut(peers.map((peer) => cut(inputs[peer]!)).reduce(combine, identity)),
    );
  });
});

describe.each(["half", "float", "double"])("%s", (type) => {
  // Powers of two near 1, so that every order gives the exact sum and product.
  const numbers = [-2, -1, 0.5, 1];
  const combiners: [string, number, (a: number, b: number) => number][] = [
    ["FAdd", 0, (a, b) => a + b],
    ["FMul", 1, (a, b) => a * b],
    ["FMin", Infinity, (a, b) => Math.min(a, b)],
    ["FMax", -Infinity, (a, b) => Math.max(a, b)],
  ];
  test.each(combiners)("%s", (combiner, identity, combine) => {
    checkForms(
      `%shifted = lshr i32 %word, 9
      %index = and i32 %shifted, 3
      %own = extractelement <4 x ${type}> <${numbers.map((each) => `${type} ${each.toFixed(1)}`).join(", ")}>, i32 %index`,
      type,
      combiner,
      (result, row) =>
        type === "double"
          ? store(row, `double ${result}`)
          : `%wide${row} = fpext ${type} ${result} to double${store(row, `double %wide${row}`)}`,
      (peers) => {
        const result = peers
          .map((peer) => numbers[Number(wordOf(peer) >> 9n) & 3]!)
          .reduce((a, b) => combine(a, b), identity);
        return new BigUint64Array(Float64Array.of(result).buffer)[0]!;
      },
    );
  });
});

describe.each(configurations)("with %j", (options) => {
  const width = options.simd!;

  test("a ballot has only active lanes, and leaves its condition usable", () => {
    const text = kernel(
      "",
      `%less = icmp slt i32 %word, 0
      %more = xor i1 %less, true
      %a = call i32 @GenISA_WaveBallot(i1 %less)
      %b = call i32 @GenISA_WaveBallot(i1 %more)
      %c = call i32 @GenISA_WaveBallot(i1 true)
      %d = select i1 %less, i32 %a, i32 %b
      ${store(0, "i32 %c")}${store(1, "i32 %d")}`,
    );
    const agreeing = (item: number) =>
      activeWith(item, width).filter((peer) => wordOf(peer) >> 31n === wordOf(item) >> 31n);
    expect(run(text, 2, options)).toEqual([
      whereRuns((item) => maskOf(activeWith(item, width), width)),
      whereRuns((item) => maskOf(agreeing(item), width)),
    ]);
  });

  test("a callee sees the lanes that called it", () => {
    const callee = `
      define internal i32 @count(i32 %depth) {
      entry:
        %deeper = icmp ne i32 %depth, 0
        br i1 %deeper, label %again, label %last
      again:
        %next = sub i32 %depth, 1
        %inner = call i32 @count(i32 %next)
        %both = xor i32 %inner, %depth
        ret i32 %both
      last:
        %mask = call i32 @GenISA_WaveBallot(i1 true)
        ret i32 %mask
      }`;
    const text = kernel("", `%depth = lshr i32 %word, 31\n%r = call i32 @count(i32 %depth)${store(0, "i32 %r")}`);
    const depthOf = (item: number) => wordOf(item) >> 31n;
    const alike = (item: number) => activeWith(item, width).filter((peer) => depthOf(peer) === depthOf(item));
    expect(run(text + callee, 1, options)).toEqual([whereRuns((item) => maskOf(alike(item), width) ^ depthOf(item))]);
  });

  test("a shuffle may overwrite its source, and keeps private memory reachable", () => {
    const text = kernel(
      `%cell = alloca [256 x i8], align 4
      store volatile i32 %word, ptr %cell, align 4
      %size = call i32 @GenISA_DCL_SystemValue.SubgroupSize.i32()
      %ahead = add i32 %lane, 5
      %from = urem i32 %ahead, %size
      br label %loop
    loop:
      %round = phi i32 [0, %entry], [%nextRound, %loop]
      %held = phi i32 [%word, %entry], [%moved, %loop]
      %moved = call i32 @GenISA_WaveShuffleIndex(i32 %held, i32 %from)
      %nextRound = add i32 %round, 1
      %again = icmp ult i32 %round, %size
      br i1 %again, label %loop, label %after
    after:
      %kept = load volatile i32, ptr %cell, align 4
      ${store(0, "i32 %moved")}${store(1, "i32 %kept")}`,
      "",
    );
    const ahead = (item: number) => sharing(item, width).at((item + 5) % sharing(item, width).length)!;
    expect(run(text, 2, options)).toEqual([everyItem.map((item) => wordOf(ahead(item))), everyItem.map(wordOf)]);
  });

  test("a shuffle waits for the load of its source", () => {
    const text = kernel(
      `%from = and i32 %lane, -2\n%r = call i64 @GenISA_WaveShuffleIndex(i64 %x, i32 %from)${store(0, "i64 %r")}`,
      "",
    );
    expect(run(text, 1, options)).toEqual([everyItem.map((item) => inputs[item & -2])]);
  });

  test("a shuffle from a lane that does not exist is no fault", () => {
    const text = kernel(
      `%first = call i32 @GenISA_WaveShuffleIndex(i32 %word, i32 0)
      %a = call i64 @GenISA_WaveShuffleIndex(i64 %x, i32 %word)
      %b = call i64 @GenISA_WaveShuffleIndex(i64 %x, i32 %first)
      %c = call i64 @GenISA_WaveShuffleIndex(i64 %x, i32 -77)
      ${store(0, "i32 %first")}${store(1, "i64 %a")}${store(2, "i64 %b")}${store(3, "i64 %c")}`,
      "",
    );
    expect(run(text, 4, options)[0]).toEqual(everyItem.map((item) => wordOf(sharing(item, width)[0]!)));
  });

  test("work-group broadcasts follow each other", () => {
    const text = kernel(
      `%byte = trunc i32 %word to i8
      %a = call i64 @GenISA_workgroupBroadcast(i64 %x, i32 ${items - 1})
      %b = call i8 @GenISA_workgroupBroadcast(i8 %byte, i32 17)
      ${store(0, "i64 %a")}${store(1, "i8 %b")}`,
      "",
    );
    expect(run(text, 2, options)).toEqual([
      everyItem.map(() => inputs.at(-1)),
      everyItem.map(() => inputs[17]! & 255n),
    ]);
  });
});

test("quads are broadcast and swapped", () => {
  const text = `
    OpCapability Addresses
    OpCapability Kernel
    OpCapability GroupNonUniformQuad
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %main "quads" %laneVariable
    OpDecorate %laneVariable BuiltIn SubgroupLocalInvocationId
    %void = OpTypeVoid
    %int = OpTypeInt 32 0
    %int4 = OpTypeVector %int 4
    %input = OpTypePointer Input %int
    %global = OpTypePointer CrossWorkgroup %int4
    %signature = OpTypeFunction %void %global
    %zero = OpConstant %int 0
    %one = OpConstant %int 1
    %two = OpConstant %int 2
    %subgroup = OpConstant %int 3
    %laneVariable = OpVariable %input Input
    %main = OpFunction %void None %signature
    %out = OpFunctionParameter %global
    %entry = OpLabel
    %lane = OpLoad %int %laneVariable
    %third = OpGroupNonUniformQuadBroadcast %int %subgroup %lane %two
    %across = OpGroupNonUniformQuadSwap %int %subgroup %lane %zero
    %down = OpGroupNonUniformQuadSwap %int %subgroup %lane %one
    %diagonal = OpGroupNonUniformQuadSwap %int %subgroup %lane %two
    %all = OpCompositeConstruct %int4 %third %across %down %diagonal
    %mine = OpPtrAccessChain %global %out %lane
    OpStore %mine %all
    OpReturn
    OpFunctionEnd`;
  const data = new Uint32Array(4 * 8);
  loaded(text).run({ global: [8], local: [8], arguments: [{ kind: "buffer", data }] });
  expect([...data.subarray(4 * 4)]).toEqual([6, 5, 6, 7, 6, 4, 7, 6, 6, 7, 4, 5, 6, 6, 5, 4]);
});

test("a branch on a broadcast value is a plain jump", () => {
  const text = kernelText(
    parameters,
    `%shared = call i32 @GenISA_WaveShuffleIndex(i32 %id, i32 3)
    %holds = icmp eq i32 %shared, 3
    br i1 %holds, label %write, label %done
  write:
    store i32 1, ptr addrspace(1) %out, align 4
    br label %done
  done:`,
  );
  expect(assembly(text)).toContain("jmpi");
  expect(assembly(text)).not.toContain("goto");
});

test.each([
  ["call i32 @GenISA_WaveClustered.Add(i32 %word, i32 %lane)", /constant power of two/],
  ["call i32 @GenISA_WaveClustered.Add(i32 %word, i32 6)", /constant power of two/],
  ["call i32 @GenISA_WaveAll.FAdd(i32 %word)", /does not take i32/],
  ["call i32 @GenISA_pipe.274(i32 %word)", /pipes are not supported/],
  ["call i32 @GenISA_deviceEnqueue.292(i32 %word)", /device-side enqueue is not supported/],
])("%s is refused", (call, message) => {
  expect(() => compiled(kernel(`%r = ${call}${store(0, "i32 %r")}`, ""))).toThrow(message);
});
