import { type Kernel, type Program, RelocationKind, findDevice } from "@spv2gen/machine";
import { CompileError } from "@spv2gen/stage";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { isZebin, writeZebin } from "../src/index.ts";
import { readSections } from "../src/read-elf.ts";
import { readZebin } from "../src/read.ts";

const code = Uint8Array.from({ length: 64 }, (_, index) => index + 1);
const small: Kernel = { name: "small", code, simdWidth: 16, registerCount: 128, payload: [] };

const full: Kernel = {
  ...small,
  name: "full",
  simdWidth: 32,
  barrierCount: 1,
  localMemoryBytes: 256,
  driverOffsetsLocalArguments: true,
  scratchBytes: 1024,
  secondScratchBytes: 2048,
  privateBytes: 4096,
  requiredGroupSize: [8, 2, 1],
  requiredSubgroupSize: 32,
  walkOrder: [0, 1, 2],
  inlineDataBytes: 32,
  secondEntryOffset: 64,
  localIdBytes: 192,
  usesGlobalAtomics: true,
  usesPrintf: true,
  payload: [
    { kind: "global_id_offset", offset: 0, size: 12 },
    { kind: "buffer", index: 0, offset: 16, size: 8, space: "constant", access: "readonly" },
    { kind: "buffer", index: 1, offset: 24, size: 8, space: "global", access: "readwrite", binding: 0 },
    { kind: "value", index: 2, offset: 32, size: 4 },
    { kind: "value", index: 2, offset: 36, size: 2, sourceOffset: 6 },
    { kind: "local", index: 3, offset: 40, size: 4, alignment: 8 },
    { kind: "image", index: 4, imageType: "image_3d", access: "writeonly", binding: 1 },
    { kind: "image_width", index: 4, offset: 44, size: 4 },
    { kind: "sampler", index: 5, samplerIndex: 0 },
  ],
  inlineSamplers: [{ samplerIndex: 1, addressing: "mirror", filter: "linear", normalized: true }],
  argumentInfo: [
    { name: "table", typeName: "struct s*", size: 8, addressQualifier: "__constant", typeQualifiers: "const restrict" },
  ],
  symbols: [{ name: "inner", offset: 32, size: 32 }],
  relocations: [
    { offset: 12, kind: RelocationKind.AddressLow, symbol: "größe", addend: -4 },
    { offset: 28, kind: RelocationKind.AddressHigh, symbol: "outside" },
  ],
};

const programOf = (...kernels: Kernel[]): Program => ({ ipVersion: 0x05004000, productFamily: 1274, kernels });
const everything: Program = {
  ...programOf(small, full),
  implicitArgumentsVersion: 1,
  functions: {
    code,
    simdWidth: 16,
    registerCount: 128,
    barrierCount: 1,
    symbols: [{ name: "outside", offset: 0, size: 64 }],
  },
  constants: { bytes: Uint8Array.of(1, 2, 3), symbols: [{ name: "größe", offset: 1, size: 2 }] },
  globals: {
    bytes: new Uint8Array(8),
    zeroBytes: 1 << 20,
    symbols: [{ name: "zeros", offset: 8, size: 1 << 20 }],
    relocations: [{ offset: 0, kind: RelocationKind.Address, symbol: "größe" }],
  },
  strings: { bytes: Uint8Array.of(104, 105, 0), symbols: [{ name: ".str", offset: 0, size: 3 }] },
};
const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString("latin1");

test("a program reads back as it was written, and its zeros take no room", () => {
  const bytes = writeZebin(everything);
  expect(readZebin(bytes)).toEqual(everything);
  expect([isZebin(bytes), bytes.length < 8192]).toEqual([true, true]);
});

test("a section may hold only zeros", () => {
  const constants = { bytes: new Uint8Array(), zeroBytes: 64, symbols: [{ name: "zeros", offset: 32, size: 32 }] };
  expect(readZebin(writeZebin({ ...programOf(small), constants })).constants).toEqual(constants);
});

test("a program may have no kernels", () => {
  expect(readZebin(writeZebin(programOf()))).toEqual(programOf());
});

test("code is padded for prefetch, and read back without that", () => {
  const program = programOf({ ...small, code: code.subarray(0, 24) });
  const bytes = writeZebin(program);
  expect(readSections(bytes).find(({ name }) => name === ".text.small").content.bytes).toEqual(
    Uint8Array.from({ length: 192 }, (_, index) => (index < 24 ? index + 1 : 0)),
  );
  expect(readZebin(bytes)).toEqual(program);
});

describe("names", () => {
  const named = (name: string) => writeZebin(programOf({ ...full, name }));

  test.each(["null", "true", "a.b-c", "1st", "a: b # c", "it's", 'say "x"', "back\\slash", "ядро", "_Z3fooIiE$x"])(
    "%s stays text",
    (name) => {
      expect(readZebin(named(name)).kernels[0].name).toBe(name);
    },
  );

  test("one that needs quotes has no argument information, which the driver would not match", () => {
    expect([named("plain"), named("not+plain")].map((bytes) => textOf(bytes).includes("kernels_misc_info"))).toEqual([
      true,
      false,
    ]);
  });

  test.each(["", "two\nlines", "ends\\", `both'"`, "nul\0", "my_kernels_misc_info", "Intel_Symbol_Table_Void_Program"])(
    "%j is refused",
    (name) => {
      expect(() => named(name)).toThrow(/^unsupported: .*name/);
    },
  );

  test("argument information that cannot be spelled is left out", () => {
    const argumentInfo = [{ name: "a\nb: c", typeName: "x\ny", size: 4, addressQualifier: "__private" }];
    const [kernel] = readZebin(writeZebin(programOf({ ...full, argumentInfo }))).kernels;
    expect(kernel.argumentInfo).toEqual([{ typeName: "__opaque", size: 4, addressQualifier: "__private" }]);
  });
});

test("a payload past the driver's 16-bit offsets is refused", () => {
  expect(() =>
    writeZebin(programOf({ ...small, payload: [{ kind: "value", index: 0, offset: 0, size: 70_000 }] })),
  ).toThrow(/^limit: 70000 bytes of arguments/);
});

describe("a malformed file", () => {
  const bytes = writeZebin(everything);
  const replaced = (from: string, to: string) => Buffer.from(textOf(bytes).replace(from, to), "latin1");

  test.each([
    ["does not start as ELF does", Uint8Array.of(3, 2, 35, 7)],
    ["the section table runs past the end of the file", bytes.subarray(0, 500)],
    ["for machine 62", bytes.with(18, 62)],
    ["has no .ze_info", replaced(".ze_info", ".ze_infx")],
    ["the kernel has no code (in small)", replaced(".text.small", ".text.smell")],
    [".ze_info is not YAML", replaced("kernels:", "kernels[")],
    ["kernels.0.execution_env.simd_size", replaced("simd_size: 16", "simd_size: xy")],
    ["the payload argument global_id_offsex", replaced("global_id_offset", "global_id_offsex")],
  ])("%s", (message, file) => {
    expect(() => readZebin(file)).toThrow(message);
  });

  test("any changed byte gives a program or a diagnostic", () => {
    fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.nat(255), (at, value) => {
        try {
          expect(readZebin(bytes.with(at, value)).kernels).toBeInstanceOf(Array);
        } catch (error) {
          expect(error).toBeInstanceOf(CompileError);
        }
      }),
      { seed: 1, numRuns: 400 },
    );
  });
});

test("a file that names only its product is for that product's device", () => {
  const { ipVersion, productFamily } = findDevice("kbl");
  const bytes = Buffer.from(writeZebin({ ipVersion, productFamily, kernels: [small] }));
  const typeAndOwner = Buffer.from("\x06\0\0\0IntelGT", "latin1");
  bytes[bytes.indexOf(typeAndOwner)] = 0x7f;
  expect(bytes.includes(typeAndOwner)).toBe(false);
  expect(readZebin(bytes).ipVersion).toBe(ipVersion);
});
