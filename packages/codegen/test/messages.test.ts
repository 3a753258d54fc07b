import { programText } from "@spv2gen/machine";
import { expect, test } from "vitest";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

const items = 32;
const words = () => Uint32Array.from({ length: items * 8 }, (_, index) => Math.imul(index + 1, 0x9e3779b1));

const ownAddress = (bytes) => `
  %id = call i32 @GenISA_DCL_SystemValue.LocalId()
  %offset = mul i32 %id, ${bytes}
  %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset`;

function withSize(module, requiredSubgroupSize) {
  Object.assign(module.functions[0].kernel, { requiredSubgroupSize });
  return module;
}

const squaring = (type) =>
  kernelOf(`${ownAddress(32)}
    %vector = load ${type}, ptr addrspace(1) %at, align 32
    %squares = mul ${type} %vector, %vector
    store ${type} %squares, ptr addrspace(1) %at, align 32
    ret void`);

test.each([
  { device: "bmg", size: 16, sends: 2 },
  { device: "bmg", simd: 16, sends: 2 },
  { device: "bmg", size: 32, simd: 16, sends: 4 },
  { device: "bmg", sends: 4 },
  { device: "dg2", size: 8, sends: 2 },
  { device: "mtl", size: 8, sends: 2 },
  { device: "dg2", size: 16, sends: 4 },
  { device: "skl", size: 8, sends: 4 },
])(
  "32 bytes for each lane on $device, of size $size or SIMD $simd, take $sends sends",
  ({ device, size, simd, sends }) => {
    for (const type of ["<8 x i32>", "<4 x i64>"]) {
      const [expected, actual] = [words(), words()];
      interpret(squaring(type), items, [expected]);
      const program = generateCode(withSize(squaring(type), size), { simd }, true, device);
      simulate(program, items, [actual]);
      expect(actual).toEqual(expected);
      expect(programText(program).match(/^ +sends?[. ]/gm)).toHaveLength(sends);
    }
  },
);

test.each(["bmg", "dg2", "skl"].flatMap((device) => [8, 16].map((bits) => [bits, device] as const)))(
  "the %i-bit parts of a dword are packed from where they lie on %s",
  (bits, device) => {
    const parts = Array.from({ length: 32 / bits }, (_, part) => part);
    const vector = `<${parts.length} x i${bits}>`;
    const insert = (part) => `
      %shifted${part} = lshr i32 %word, ${part * bits}
      %part${part} = trunc i32 %shifted${part} to i${bits}
      %v${part + 1} = insertelement ${vector} ${part === 0 ? "undef" : `%v${part}`}, i${bits} %part${part}, i32 ${part}`;
    const module = kernelOf(`${ownAddress(4)}
      %word = load i32, ptr addrspace(1) %at, align 4
      ${parts.map(insert).join("")}
      call void @GenISA_simdBlockWrite(ptr addrspace(1) %out, ${vector} %v${parts.length})
      ret void`);
    const lanes = 16;
    const program = generateCode(withSize(module, lanes), {}, true, device);
    const Narrow = bits === 8 ? Uint8Array : Uint16Array;
    const [before, actual] = [new Narrow(words().buffer), words()];
    simulate(program, lanes, [actual]);
    const expected = parts.flatMap((part) =>
      Array.from({ length: lanes }, (_, lane) => before[lane * parts.length + part]),
    );
    expect([...new Narrow(actual.buffer, 0, expected.length)]).toEqual(expected);
    expect(programText(program)).not.toMatch(/shr .* 0x(8|10|18):/);
  },
);

const looseLoads = [
  { type: "<2 x i8>", bytes: 2, sends: 1 },
  { type: "<3 x i8>", bytes: 3, sends: 2 },
  { type: "<4 x i8>", bytes: 4, sends: 1 },
  { type: "i32", bytes: 4, sends: 1 },
  { type: "i64", bytes: 8, sends: 2 },
  { type: "<16 x i16>", bytes: 32, sends: 8 },
];

test.each(["bmg", "mtl", "skl"].flatMap((device) => ["%id", "5"].map((item) => [item, device] as const)))(
  "a load at an odd address, for item %s on %s, takes a dword at a time",
  (item, device) => {
    for (const { type, bytes, sends } of looseLoads) {
      const half = items * 32;
      const module = kernelOf(`${ownAddress(32)}
        %step = mul i32 ${item}, 3
        %row = getelementptr i8, ptr addrspace(1) %out, i32 %step
        %from = getelementptr i8, ptr addrspace(1) %row, i32 ${half + 4}
        %loaded = load ${type}, ptr addrspace(1) %from, align 1
        store ${type} %loaded, ptr addrspace(1) %at, align 32
        ret void`);
      const program = generateCode(module, {}, true, device);
      const memory = Uint8Array.from({ length: 2 * half }, (_, index) => index * 7 + 1);
      const expected = memory.slice();
      for (let id = 0; id < items; id++) {
        const from = half + 4 + 3 * (item === "%id" ? id : Number(item));
        expected.copyWithin(32 * id, from, from + bytes);
      }
      simulate(program, items, [new Uint32Array(memory.buffer)]);
      expect(memory, type).toEqual(expected);
      expect(programText(program).match(/\/\/ [a-z ]*load.*a64/g), type).toHaveLength(sends);
    }
  },
);

test("a load passes the user of an earlier one, though the carry of its address takes a flag", () => {
  const summing = () =>
    kernelOf(`${ownAddress(32)}
      %first = load i32, ptr addrspace(1) %at, align 4
      %count = call i32 @llvm.ctpop.i32(i32 %first)
      %isSmall = icmp ult i32 %count, 16
      %chosen = select i1 %isSmall, i32 %first, i32 %id
      %next = getelementptr i8, ptr addrspace(1) %at, i32 20
      %second = load i32, ptr addrspace(1) %next, align 4
      %sum = xor i32 %chosen, %second
      store i32 %sum, ptr addrspace(1) %at, align 4
      ret void`);
  const [expected, actual] = [words(), words()];
  interpret(summing(), items, [expected]);
  const program = generateCode(summing(), {}, true, "dg2");
  simulate(program, items, [actual]);
  expect(actual).toEqual(expected);
  expect(programText(program)).toMatch(/load, d32, a64[^]*load, d32, a64[^]*cbit/);
});
