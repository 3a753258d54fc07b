import { describe, expect, test } from "vitest";
import { type Options, compiled, configurations, kernelText, loaded, output } from "./ir-kernel.ts";

const pointer = "ptr addrspace(2)";

function moduleText(strings: Record<string, string>, body: string, more = ""): string {
  const globals = Object.entries(strings).map(
    ([name, text]) => `@${name} = internal addrspace(2) constant [${text.length + 1} x i8] c"${text}\\00", align 1`,
  );
  return [...globals, more, kernelText({ "%out": "int*" }, body)].join("\n");
}

const printf = (format: string, ...args: string[]) =>
  `call i32 @GenISA_printf(${[`${pointer} ${format}`, ...args].join(", ")})`;

function run(text: string | Uint8Array, options: Options, items = 1) {
  const out = new Int32Array(4 * items);
  const { printed } = loaded(text, options).run({ global: [items], arguments: [{ kind: "buffer", data: out }] });
  return { printed, out };
}

describe.each(configurations)("with %j", (options) => {
  test.each([
    ["%d %u %c", "i32 -7, i32 -1, i32 65", "-7 4294967295 A"],
    ["%hhd %hd %ld %d", "i8 -2, i16 -300, i64 -1099511627776, i1 true", "-2 -300 -1099511627776 1"],
    ["%.1f %.2f %g", "half 1.5, float 0.25, double 1.0e+100", "1.5 0.25 1e+100"],
    ["%v3hhd|%v3hd|%d", "<3 x i8> <i8 1, i8 -2, i8 3>, <3 x i16> <i16 -4, i16 5, i16 6>, i32 7", "1,-2,3|-4,5,6|7"],
    ["%v2hld %v2ld", "<2 x i32> <i32 1, i32 -2>, <2 x i64> <i64 3, i64 4294967296>", "1,-2 3,4294967296"],
    ["%.1v2hf %.1v2lf", "<2 x half> <half 0.5, half 2.0>, <2 x double> <double 3.0, double 4.5>", "0.5,2.0 3.0,4.5"],
    ["%%s %-5s|%p", `${pointer} @word, ptr addrspace(1) null`, "%s word |(nil)"],
    ["%d;", "i32 1, i32 2, i64 3", "1;"],
    ["%d %d;", "i32 1", "1 0;"],
  ])("%s of %s", (format, args, expected) => {
    const text = moduleText({ format, word: "word" }, `%status = ${printf("@format", args)}`);
    expect(run(text, options, 2).printed).toBe(expected.repeat(2));
  });

  test("lanes choose their own formats and strings", () => {
    const text = moduleText(
      { one: "<%s>", two: "[%s %d]", yes: "yes", no: "no" },
      `%odd = trunc i32 %id to i1
      %late = icmp ugt i32 %id, 1
      %format = select i1 %odd, ${pointer} @two, ${pointer} @one
      %tail = getelementptr i8, ${pointer} @yes, i32 %id
      %word = select i1 %late, ${pointer} @no, ${pointer} %tail
      %status = ${printf("%format", `${pointer} %word`, "i32 %id")}`,
    );
    const records = run(text, options, 4).printed.match(/<.*?>|\[.*?\]/g)!;
    expect(records.toSorted()).toEqual(["<no>", "<yes>", "[es 1]", "[no 3]"]);
  });

  test("strings pass through a real call, and can still be read as data", () => {
    const text = moduleText(
      { format: "%s!", word: "word", empty: "" },
      `call void @show(${pointer} @format, ${pointer} @word)
      call void @show(${pointer} @format, ${pointer} @empty)
      %at = getelementptr i8, ${pointer} @word, i32 %id
      %letter = load i8, ${pointer} %at, align 1
      ${output("i8 %letter")}`,
      `define internal void @show(${pointer} %format, ${pointer} %text) noinline {
        %status = ${printf("%format", `${pointer} %text`)}
        ret void
      }`,
    );
    const { printed, out } = run(text, options);
    expect([printed, String.fromCharCode(out[0]!)]).toEqual(["word!!", "w"]);
  });
});

test("a full buffer gives -1, and keeps the records that fitted", () => {
  // 1,096 bytes a record, of which 4 MiB holds 3,826.
  const zeros = Array.from({ length: 8 }, () => "<16 x i64> zeroinitializer");
  const text = moduleText(
    { format: `${"%.0v16ld".repeat(8)}.` },
    `%status = ${printf("@format", ...zeros)} ${output("i32 %status")}`,
  );
  const { printed, out } = run(text, {}, 4096);
  expect(out.filter((status) => status === -1).length).toBe(4096 - 3826);
  expect(printed.replaceAll(",", "")).toBe(".".repeat(3826));
});

const hello = moduleText({ format: "hello" }, `%status = ${printf("@format")}`);

test("a string that is only printed stays on the host", () => {
  const { strings, constants, kernels } = loaded(hello).program;
  expect([new TextDecoder().decode(strings!.bytes), constants, kernels[0]!.usesPrintf]).toEqual([
    "hello\0",
    undefined,
    true,
  ]);
});

test("lowered text and its snapshot still print", () => {
  const lowered = compiled(hello, { emit: "genisa" });
  for (const input of [lowered, compiled(lowered, { emit: "snapshot" })]) expect(run(input, {}).printed).toBe("hello");
});

test.each([
  ["format", `%at = getelementptr i8, ${pointer} @format, i32 %id\n%status = ${printf("%at")}`],
  ["%s argument", `%status = ${printf("@format", "i32 %id")}`],
  ["%s argument", `%status = ${printf("@format", "ptr addrspace(1) %out")}`],
])("refuses a %s that is no literal", (role, body) => {
  expect(() => compiled(moduleText({ format: "%s" }, body))).toThrow(`printf's ${role} must be a string literal`);
});
