import type { Fault } from "../fault.ts";

export const cases: Fault[] = [
  {
    name: "src1's negation and absolute value change places",
    file: "machine/src/encoding/xe.ts",
    from: "joined(bits(121), bits(120))",
    to: "joined(bits(120), bits(121))",
    tests: { "packages/machine/test/parse.test.ts": /and/ },
  },
  {
    name: "the halves of a truth table change places",
    file: "machine/src/encoding/xe.ts",
    from: "joined(bits(87, 84), bits(95, 92))",
    to: "joined(bits(95, 92), bits(87, 84))",
    tests: { "packages/machine/test/parse.test.ts": /bfn/ },
  },
  {
    name: "ternary strides have Gen9's numbers",
    file: "machine/src/encoding/xe.ts",
    from: "codesInOrder(0, 1, 4, 8)",
    to: "codesInOrder(0, 4, 1, 8)",
    tests: { "packages/machine/test/parse.test.ts": /mad/ },
  },
  {
    name: "rounding up and down change numbers",
    file: "machine/src/encoding/xe-codes.ts",
    from: "[Opcode.Rndu]: 0x44, [Opcode.Rndd]: 0x45",
    to: "[Opcode.Rndu]: 0x45, [Opcode.Rndd]: 0x44",
    tests: { "packages/machine/test/encoding.test.ts": /rnd/ },
  },
  {
    name: "a send's waits for two pipes change numbers",
    file: "machine/src/encoding/xe-scoreboard.ts",
    from: "Pipe.Float, Hold, 0x200), token([Send, LastSend], Pipe.Integer, Hold, 0x300)",
    to: "Pipe.Float, Hold, 0x300), token([Send, LastSend], Pipe.Integer, Hold, 0x200)",
    tests: { "packages/machine/test/parse.test.ts": /send/ },
  },
  {
    name: "a 16-bit immediate is not held twice",
    file: "machine/src/encoding/immediates.ts",
    from: "(value & 0xffff) | (value << 16)",
    to: "value & 0xffff",
    tests: { "packages/machine/test/encoding.test.ts": /:hf/ },
  },
  {
    name: "a compacted immediate is not sign-extended",
    file: "machine/src/encoding/compaction.ts",
    from: "(stored << this.#spareBits) >> this.#spareBits",
    to: "stored",
    tests: { "packages/machine/test/encoding.test.ts": /-2048/ },
  },
  {
    name: "Gen9's jmpi counts from itself",
    file: "machine/src/encoding/gen9-branch.ts",
    from: "jumpOrigin = 16",
    to: "jumpOrigin = 0",
    tests: { "packages/machine/test/gen9.test.ts": /jmpi/ },
  },
  {
    name: "a message's offset has one bit too many",
    file: "machine/src/messages/lsc.ts",
    from: "bindingOffset = bits(23, 12)",
    to: "bindingOffset = bits(24, 12)",
    tests: { "packages/machine/test/messages.test.ts": /offsets up to/ },
  },
  {
    name: "signed and unsigned atomic bounds change numbers",
    file: "machine/src/messages/lsc.ts",
    from: "AtomicSignedMin, AtomicSignedMax, AtomicUnsignedMin, AtomicUnsignedMax,",
    to: "AtomicUnsignedMin, AtomicUnsignedMax, AtomicSignedMin, AtomicSignedMax,",
    tests: { "packages/machine/test/messages.test.ts": /atomics have/ },
  },
];
