import { DataType } from "../operand.ts";
import { bits, joined } from "./field.ts";
import type { CompactedField, CompactedImmediate, Compaction } from "./layout.ts";

const copy = (compact: number, full: number, width = 1): CompactedField => ({
  compact: bits(compact + width - 1, compact),
  full: [bits(full + width - 1, full)],
});

const subregisters = [
  0x0, 0x1, 0x8, 0xf, 0x10, 0x80, 0x100, 0x180, 0x200, 0x210, 0x280, 0x1000, 0x1001, 0x1081, 0x1082, 0x1083, 0x1084,
  0x1087, 0x1088, 0x108e, 0x108f, 0x1180, 0x11e8, 0x2000, 0x2180, 0x3000, 0x3c87, 0x4000, 0x5000, 0x6000, 0x7000,
  0x701c,
];
const sources = [
  0x0, 0x2, 0x10, 0x12, 0x18, 0x20, 0x28, 0x48, 0x50, 0x70, 0x78, 0x300, 0x302, 0x308, 0x310, 0x312, 0x320, 0x328,
  0x338, 0x340, 0x342, 0x348, 0x350, 0x360, 0x368, 0x370, 0x371, 0x378, 0x468, 0x469, 0x46a, 0x588,
];

const basic: CompactedField[] = [
  copy(0, 0, 7),
  copy(7, 30),
  {
    compact: bits(12, 8),
    full: [bits(8), bits(34), bits(10, 9), bits(23, 12), bits(31), bits(33, 32)],
    table: [
      0x2, 0x4000, 0x4001, 0x4002, 0x4003, 0x4004, 0x4005, 0x4007, 0x4008, 0x4009, 0x400d, 0x6000, 0x6001, 0x6002,
      0x6003, 0x6004, 0x6005, 0x6007, 0x6009, 0x600d, 0x6010, 0x6100, 0x8000, 0x8002, 0x8004, 0x8100, 0x16000, 0x16010,
      0x18000, 0x18100, 0x28000, 0x28100,
    ],
  },
  {
    compact: bits(17, 13),
    full: [bits(46, 35), bits(94, 89), bits(63, 61)],
    table: [
      0x40001, 0x40040, 0x40041, 0x400c1, 0x4015d, 0x405dd, 0x40741, 0x40745, 0x4075d, 0x41041, 0x43040, 0x43041,
      0x45145, 0x47144, 0x47145, 0x5c75d, 0x5d71d, 0x5d75c, 0x5d75d, 0x5f75c, 0x40c, 0x4005d, 0x40145, 0x41040, 0x45144,
      0x47104, 0x49209, 0x5775d, 0x5f75d, 0x4f34c, 0x49248, 0x4b248,
    ],
  },
  copy(23, 28),
  copy(24, 24, 4),
  { compact: joined(bits(31, 30), bits(34, 32)), full: [bits(88, 77)], table: sources },
  copy(40, 53, 8),
  copy(48, 69, 8),
];

/** The first bytes of this many operands. What the table has for the others is ignored. */
const bytesOf = (operands: number): CompactedField => ({
  compact: bits(22, 18),
  full: [bits(52, 48), bits(68, 64), bits(100, 96)].slice(0, operands),
  table: subregisters,
});

/** Whatever the type, the word is a signed number of 13 bits. */
const signedWord: CompactedImmediate = { shift: 0, signed: true, wholeWord: true };
const { UW, UD, W, D, HF, F, UV, V, VF } = DataType;

export const gen9Compaction: Compaction = {
  withRegisters: [
    ...basic,
    bytesOf(3),
    { compact: bits(39, 35), full: [bits(120, 109)], table: sources },
    copy(56, 101, 8),
  ],
  withImmediate: [...basic, bytesOf(2)],
  oneSource: { withRegisters: [...basic, bytesOf(2)], withImmediate: [...basic, bytesOf(1)] },
  includesMath: true,
  immediate: joined(bits(63, 56), bits(39, 35)),
  immediates: Object.fromEntries([UW, UD, W, D, HF, F, UV, V, VF].map((type) => [type, signedWord])),
  ternary: [
    copy(0, 0, 7),
    { compact: bits(9, 8), full: [bits(28, 8), bits(36, 32)], table: [0x806001, 0x6001, 0x8001, 0x8021] },
    {
      compact: bits(11, 10),
      full: [bits(55, 37), bits(72, 65), bits(93, 86), bits(114, 107)],
      table: [0x7272720f000, 0x7272720f002, 0x7272720f008, 0x7272720f020],
    },
    copy(12, 56, 7),
    copy(28, 64),
    copy(30, 30, 2),
    copy(32, 85),
    copy(33, 106),
    copy(34, 73, 3),
    copy(37, 94, 2),
    copy(39, 96),
    copy(40, 115, 3),
    copy(43, 76, 7),
    copy(50, 97, 7),
    copy(57, 118, 7),
  ],
  systolic: [],
};
