import {
  AddressSpace,
  type KernelArgument,
  type Module,
  Op,
  SystemValue,
  Type,
  noValue,
  isLowered,
  parseModule,
  printModule,
  vectorType,
} from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { findDevice } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { checkContract } from "../src/contract.ts";
import { bmg, hardware, lowerModule, lowerText, moduleOf, pairDevice } from "./harness.ts";

/** Makes kernels of the functions whose names start with `kernel`. */
function withKernels(text: string): Module {
  const module = parseModule(text);
  for (const func of module.functions.filter(({ name }) => name.startsWith("kernel"))) {
    const argumentOf = (type: Type): KernelArgument => {
      const kind = type === Type.GlobalPointer ? "global" : type === Type.LocalPointer ? "local" : "value";
      return { kind, name: "", typeName: "", bytes: 8, alignment: 4, access: "readwrite", qualifiers: [] };
    };
    func.kernel = {
      arguments: func.parameters.map((parameter) => argumentOf(func.type(parameter))),
      pieces: func.parameters.map((_, argument) => ({ argument, offset: 0 })),
    };
  }
  return module;
}

/** Runs a kernel whose first argument is a buffer, and gives the buffer's first words. */
function run(module: Module, name: string, words: number, rest: bigint[] = [], hooks = hardware(1, {}, 5)) {
  const interpreter = new Interpreter(module, hooks);
  const buffer = interpreter.memory.allocate(AddressSpace.Global, 64);
  interpreter.call(
    module.functions.find((func) => func.name === name)!,
    [buffer, ...rest],
  );
  return [interpreter.memory.load(AddressSpace.Global, buffer, vectorType(Type.I32, words))].flat();
}

describe("local memory", () => {
  const variables = `
    @shared = internal addrspace(3) global [10 x i8] undef, align 2
    @own = internal addrspace(3) global [64 x i8] undef, align 16
    @other = internal addrspace(3) global [100 x i8] undef, align 4
    define void @touch() {
      store i16 7, ptr addrspace(3) @shared, align 2
      ret void
    }
    define void @kernel_b(ptr addrspace(1) %out) {
      call void @touch()
      store i32 1, ptr addrspace(3) @other, align 4
      ret void
    }`;

  test("a kernel pays for what it reaches, and its local arguments come after that", () => {
    const { module, kernels } = lowerModule(
      withKernels(`${variables}
      define void @kernel_a(ptr addrspace(1) %out, ptr addrspace(3) %given) {
        store i32 1, ptr addrspace(3) @own, align 4
        call void @touch()
        store i32 2, ptr addrspace(3) %given, align 4
        %a = load i16, ptr addrspace(3) @shared, align 2
        %b = load i32, ptr addrspace(3) @own, align 4
        %wide = zext i16 %a to i32
        %sum = add i32 %wide, %b
        store i32 %sum, ptr addrspace(1) %out, align 4
        ret void
      }`),
    );
    expect(kernels.map((kernel) => kernel.localBytes)).toEqual([112, 80]);
    expect(run(module, "kernel_a", 1, [0n])).toEqual([8n]);
  });

  test.each(["ptr addrspace(3) @own", "ptr addrspace(3) %given", "ptr %frame"])("%s is not null", (pointer) => {
    const { module } = lowerModule(
      withKernels(
        `${variables}
      define void @kernel(ptr addrspace(1) %out, ptr addrspace(3) %given) {
        %frame = alloca i8, i32 4, align 4
        %generic = addrspacecast ${pointer} to ptr addrspace(4)
        %null = icmp eq ptr addrspace(4) %generic, null
        %word = zext i1 %null to i32
        store i32 %word, ptr addrspace(1) %out, align 4
        ret void
      }`.replace(/define void @kernel_b[^}]*}/, ""),
      ),
    );
    expect(run(module, "kernel", 1, [0n], hardware())).toEqual([0n]);
  });

  test("more than the device has is refused", () => {
    expect(() => lowerModule(withKernels(variables.replace("100 x", "200000 x")))).toThrow(
      /local memory; bmg has 131072 \(in kernel_b/,
    );
  });
});

describe("private memory", () => {
  const frames = (bytes: number, recurs: boolean) => `
    define i32 @sum(i32 %n) {
    entry:
      %slot = alloca i8, i32 8, align 4
      store volatile i32 %n, ptr %slot, align 4
      %done = icmp eq i32 %n, 0
      br i1 %done, label %end, label %more
    more:
      %less = sub i32 %n, 1
      %rest = ${recurs ? "call i32 @sum(i32 %less)" : "add i32 %less, 0"}
      %kept = load volatile i32, ptr %slot, align 4
      %total = add i32 %rest, %kept
      ret i32 %total
    end:
      ret i32 0
    }
    define void @kernel(ptr addrspace(1) %out) {
      %array = alloca i8, i32 ${bytes}, align 4
      store volatile i32 1000, ptr %array, align 4
      %inner = call i32 @sum(i32 10)
      %outer = load volatile i32, ptr %array, align 4
      %total = add i32 %inner, %outer
      store i32 %total, ptr addrspace(1) %out, align 4
      ret void
    }
    define void @kernel_small(ptr addrspace(1) %out) {
      %inner = call i32 @sum(i32 1)
      store i32 %inner, ptr addrspace(1) %out, align 4
      ret void
    }`;

  test.each([
    [16, false, { privateBytesPerLane: 24, privateMemory: "scratch", widestSimd: 32 }, 1019n],
    [5000, false, { privateBytesPerLane: 5008, privateMemory: "scratch", widestSimd: 16 }, 1019n],
    [9000, false, { privateBytesPerLane: 9008, privateMemory: "global", widestSimd: 32 }, 1019n],
    [16, true, { privateBytesPerLane: 8216, privateMemory: "global", widestSimd: 32 }, 1055n],
  ])("a frame of %d bytes, with recursion %s", (bytes, recurs, memory, total) => {
    const { module, kernels } = lowerModule(withKernels(frames(bytes, recurs)));
    expect(kernels[0]).toMatchObject(memory);
    expect(kernels[1]!.privateMemory).toBe(memory.privateMemory);
    expect(run(module, "kernel", 1)).toEqual([total]);
    expect(run(module, "kernel_small", 1)).toEqual([1n]);
  });

  test("each lane of each thread has its own part of the buffer", () => {
    const { module } = lowerModule(withKernels(frames(9000, false)));
    const system = { [SystemValue.ThreadNumber]: (3n * 8n + 2n) * 8n + 5n, [SystemValue.PrivateBase]: 1n << 44n };
    const interpreter = new Interpreter(module, hardware(1, system, 5));
    interpreter.call(module.functions[1]!, [1n << 40n]);
    const lane = ((3 * 8 + 2) * 8 + 5) * 32 + 5;
    expect(interpreter.memory.load(AddressSpace.Global, (1n << 44n) + BigInt(lane * 9008), Type.I32)).toBe(1000n);
  });
});

test("vectors and pointers cross calls, and a kernel may be called", () => {
  const text = `
    define <3 x i8> @twice(<3 x i8> %bytes, ptr addrspace(4) %to) {
      store i32 9, ptr addrspace(4) %to, align 4
      %sum = add <3 x i8> %bytes, %bytes
      ret <3 x i8> %sum
    }
    define void @kernel_inner(ptr addrspace(1) %out) {
      %next = getelementptr i8, ptr addrspace(1) %out, i64 4
      %generic = addrspacecast ptr addrspace(1) %next to ptr addrspace(4)
      %sum = call <3 x i8> @twice(<3 x i8> <i8 1, i8 2, i8 -127>, ptr addrspace(4) %generic)
      store i32 0, ptr addrspace(1) %out, align 4
      store <3 x i8> %sum, ptr addrspace(1) %out, align 4
      ret void
    }
    define void @kernel_outer(ptr addrspace(1) %out) {
      call void @kernel_inner(ptr addrspace(1) %out)
      ret void
    }`;
  const { module, kernels } = lowerModule(withKernels(text));
  expect(kernels.map(({ func }) => func.name)).toEqual(["kernel_outer", "kernel_inner"]);
  for (const { func } of kernels) expect(run(module, func.name, 2)).toEqual([0x020402n, 9n]);
});

test.each([bmg, pairDevice])("switches, irreducible loops and branching sequences on $name", (device) => {
  const text = `
    define i64 @f(i64 %x) {
    entry:
      switch i64 %x, label %left [ i64 5000000000, label %right
                                   i64 1, label %never ]
    left:
      %a = phi i64 [ %x, %entry ], [ %mixed, %right ]
      %third = udiv i64 %x, %a
      %next = add i64 %third, %a
      br label %right
    right:
      %b = phi i64 [ 3, %entry ], [ %next, %left ]
      %turned = shl i64 %b, 7
      %mixed = xor i64 %turned, %x
      %again = icmp ult i64 %mixed, 1000000000000
      br i1 %again, label %left, label %end
    never:
      unreachable
    end:
      ret i64 %mixed
    }`;
  for (const x of [3n, 4n, 5000000000n, 1n << 50n]) {
    const [before, after] = [parseModule(text), lowerText(text, device).module].map((module) =>
      new Interpreter(module, hardware()).call(module.functions[0]!, [x]),
    );
    expect(after).toBe(before);
  }
});

test("work-item built-ins", () => {
  const system: Record<number, bigint> = { [SystemValue.SubgroupId]: 1n };
  const supply = (first: SystemValue, ...values: number[]) =>
    values.forEach((value, axis) => (system[first + axis] = BigInt(value)));
  supply(SystemValue.LocalId, 4, 2, 1);
  supply(SystemValue.GroupId, 2 ** 31, 1, 2);
  supply(SystemValue.LocalSize, 5, 3, 3);
  supply(SystemValue.EnqueuedLocalSize, 8, 3, 3);
  supply(SystemValue.GlobalSize, 100, 6, 9);
  supply(SystemValue.GlobalOffset, 7, 0, 1);
  const valueOf = (which: SystemValue) => {
    const { module } = lowerModule(moduleOf([], (builder) => builder.nullary(Op.SystemValue, Type.I64, which)));
    return Number(new Interpreter(module, hardware(1, system)).call(module.functions[0]!, []));
  };
  expect([0, 1, 2].map((axis) => valueOf(SystemValue.GlobalId + axis))).toEqual([2 ** 34 + 11, 5, 8]);
  expect(valueOf(SystemValue.GlobalLinearId)).toBe((7 * 6 + 5) * 100 + 2 ** 34 + 4);
  expect(valueOf(SystemValue.LocalLinearId)).toBe(29);
  expect([SystemValue.SubgroupSize, SystemValue.SubgroupCount, SystemValue.EnqueuedSubgroupCount].map(valueOf)).toEqual(
    [13, 2, 3],
  );
});

describe("the shape of the code", () => {
  test("an element of a buffer costs a lane one 64-bit addition", () => {
    const { module } = lowerModule(
      withKernels(`
      define void @kernel(ptr addrspace(1) %p) {
        %id = call i64 @GenISA_DCL_SystemValue.GlobalId()
        %bytes = shl i64 %id, 2
        %at = getelementptr i8, ptr addrspace(1) %p, i64 %bytes
        store i32 1, ptr addrspace(1) %at, align 4
        ret void
      }`),
    );
    const func = module.functions[0]!;
    const address = func.arg(func.arg(func.previous(func.last(func.entry)), 1), 0);
    const scaled = func.arg(func.arg(address, 1), 0);
    expect([func.op(address), func.op(scaled), func.type(scaled)]).toEqual([Op.Add, Op.Shl, Type.I32]);
    expect(func.immediate(func.arg(scaled, 0))).toBe(SystemValue.LocalId);
  });

  test("a word of a private array is one access, whatever alignment is stated", () => {
    const { module } = lowerText(`
      define i32 @f(i32 %i) {
        %array = alloca i8, i32 64, align 1
        %bytes = shl i32 %i, 2
        %word = getelementptr i8, ptr %array, i32 %bytes
        store volatile i32 1, ptr %word, align 1
        %odd = getelementptr i8, ptr %word, i32 2
        %value = load volatile i32, ptr %odd, align 1
        ret i32 %value
      }`);
    expect(printModule(module).match(/(load|store) volatile i\d+/g)).toEqual([
      "store volatile i32",
      "load volatile i16",
      "load volatile i16",
    ]);
  });

  test("a hash's state stays in halves", () => {
    const { module } = lowerText(`
      define void @f(ptr addrspace(3) %p) {
      entry:
        br label %round
      round:
        %state = phi i64 [ 1, %entry ], [ %next, %round ]
        %word = load volatile i64, ptr addrspace(3) %p, align 8
        %sum = add i64 %state, %word
        %turned = call i64 @llvm.fshl.i64(i64 %sum, i64 %sum, i64 13)
        %next = xor i64 %turned, %state
        store i64 %next, ptr addrspace(3) %p, align 8
        %again = icmp ne i64 %next, 0
        br i1 %again, label %round, label %end
      end:
        ret void
      }`);
    expect(printModule(module)).not.toContain("i64");
  });
});

describe("refusals", () => {
  test.each([
    ["call void @GenISA_UnmaskedRegionEnd()", /an unmasked region must begin and end in one block \(in f/],
    ["%x = alloca i8, i32 %n, align 4", /size is not a constant.*\(in f/],
    ["%x = trunc i32 %n to i24", /i24 cannot be compiled yet \(in f/],
    ["call void @missing()", /"missing" is called but not defined \(in f/],
  ])("%s", (instruction, message) => {
    expect(() => lowerText(`declare void @missing()\ndefine void @f(i32 %n) {\n${instruction}\nret void\n}`)).toThrow(
      message,
    );
  });

  test("a feature that the device lacks", () => {
    const module = withKernels("define void @kernel(i64 %image) {\nret void\n}");
    const { kernel } = module.functions[0]!;
    module.functions[0]!.kernel = { ...kernel!, arguments: [{ ...kernel!.arguments[0]!, kind: "image" }] };
    expect(() => lowerModule(module, findDevice("pvc"))).toThrow(/pvc has no images or samplers \(in kernel/);
  });

  test("more local memory than the device has", () => {
    const text = `@big = internal addrspace(3) global [65537 x i8] undef, align 4
      define void @kernel() {\nstore i8 1, ptr addrspace(3) @big, align 1\nret void\n}`;
    expect(lowerModule(withKernels(text)).kernels[0]!.localBytes).toBe(65537);
    expect(() => lowerModule(withKernels(text), pairDevice)).toThrow(/65537 bytes of local memory; tgllp has 65536/);
  });
});

test("lowered text resumes, for the same device only", () => {
  const first = lowerModule(
    withKernels(
      `define void @kernel() {\n%a = alloca i8, i32 40, align 4\nstore volatile i8 1, ptr %a, align 1\nret void\n}`,
    ),
  );
  const text = printModule(first.module);
  expect(isLowered(parseModule(text))).toBe(true);
  const again = lowerText(text);
  expect(again.kernels[0]).toMatchObject({ privateBytesPerLane: 40 });
  expect(printModule(again.module)).toBe(text);
  expect(() => lowerText(text, pairDevice)).toThrow(/not lowered for tgllp/);
});

test.each([
  [Op.Xor, Type.I64],
  [Op.Add, Type.I8],
  [Op.UDiv, Type.I32],
  [Op.FDiv, Type.F32],
  [Op.Add, vectorType(Type.I32, 2)],
])("the contract check finds operation %d on type %d", (op, type) => {
  const module = moduleOf([type], (builder, x) => builder.emit(op, type, x, x, noValue));
  expect(checkContract(module.functions[0]!, bmg)).toEqual([expect.stringContaining("is not lowered")]);
});

test("64-bit atomics on local memory take a lock where the device has none", () => {
  const text = `
    @total = internal addrspace(3) global [8 x i8] undef, align 8
    define i64 @add(ptr addrspace(4) %at) {
      %old = call i64 @GenISA_atomic.Add(ptr addrspace(4) %at, i64 1)
      ret i64 %old
    }
    define void @kernel(ptr addrspace(1) %out) {
      store i64 4294967295, ptr addrspace(3) @total, align 8
      %at = addrspacecast ptr addrspace(3) @total to ptr addrspace(4)
      %first = call i64 @add(ptr addrspace(4) %at)
      %second = call i64 @add(ptr addrspace(4) %at)
      store i64 %second, ptr addrspace(1) %out, align 8
      ret void
    }
    define void @kernel_without(ptr addrspace(1) %out) {
      %at = addrspacecast ptr addrspace(1) %out to ptr addrspace(4)
      %old = call i64 @add(ptr addrspace(4) %at)
      ret void
    }`;
  const { module, kernels } = lowerModule(withKernels(text), pairDevice);
  expect(run(module, "kernel", 2)).toEqual([0n, 1n]);
  expect(kernels.map(({ localBytes }) => localBytes)).toEqual([20, 0]);
  expect(printModule(lowerModule(withKernels(text)).module)).not.toContain("atomic_lock");
});
