import { DataType } from "../operand.ts";
import { bits, joined } from "./field.ts";
import type { CompactedField, Compaction } from "./layout.ts";

const common: CompactedField[] = [
  { compact: bits(6, 0), full: [bits(6, 0)] },
  { compact: bits(7), full: [bits(30)] },
  { compact: bits(17, 8), full: [bits(17, 8)] },
  { compact: bits(39, 32), full: [bits(63, 56)] },
  { compact: bits(47, 40), full: [bits(79, 72)] },
];
const src1Register: CompactedField = { compact: bits(63, 56), full: [bits(111, 104)] };
const splitIndex = joined(bits(28, 26), bits(31, 30));
const executionBits = [bits(28, 18), bits(31), bits(32), bits(34)];

function ternaryForm(controls: number[], sources: number[]): CompactedField[] {
  return [
    {
      compact: bits(21, 18),
      full: [...executionBits, bits(42, 36), bits(50, 48), bits(82, 80), bits(90, 88), bits(95, 92)],
      table: controls,
    },
    {
      compact: bits(25, 22),
      full: [bits(35), bits(47, 43), bits(66, 64), bits(87, 83), bits(91), bits(98, 96), bits(114, 112)],
      table: sources,
    },
    {
      compact: splitIndex,
      full: [bits(55, 51), bits(71, 67), bits(103, 99), bits(119, 115)],
      table: [
        0x0, 0x20000, 0x80000, 0x10000, 0xe0000, 0x50000, 0xb0000, 0x400c0, 0x60000, 0xa0000, 0xc0000, 0x40000, 0x70180,
        0xa0240, 0xd0300, 0x70000, 0xf0000, 0x90000, 0x30000, 0x20080, 0x10040, 0x300c0, 0xd0000, 0x40, 0x5800, 0x4000,
        0x80, 0x300, 0x340, 0x6800, 0x200, 0x3c0,
      ],
    },
    ...common,
    src1Register,
    { compact: bits(55, 48), full: [bits(127, 120)] },
  ];
}

const types = [
  0xd6954, 0xd4954, 0x6954, 0x6844, 0x56d54, 0xd2954, 0xbe8ee, 0x800, 0x56954, 0x2a44, 0x2eccc, 0xd0954, 0x54954,
  0x54d54, 0x2b54, 0x68cc, 0x2ecee, 0x6866, 0x50954, 0xb68cc, 0x52954, 0x7044, 0x36cce, 0x2cccc, 0xde976, 0x52d54,
  0x96844, 0x2844, 0xec44, 0x2aac, 0x50d54, 0x4844,
];
const typeBits = [bits(43, 35), bits(50, 46), bits(66), bits(91, 88)];

const basic: CompactedField[] = [
  {
    compact: bits(22, 18),
    full: [...executionBits, bits(95, 92)],
    table: [
      0x4, 0x800, 0x84, 0x0, 0x804, 0x10004, 0x14004, 0x802, 0x5, 0x803, 0xc800, 0x2004, 0x4004, 0x801, 0xc004, 0x4800,
      0x14802, 0x10800, 0x10802, 0x14800, 0x8004, 0x124, 0x14803, 0x11c, 0x10803, 0x10c, 0x114, 0x134, 0x13c, 0x12c,
      0x104, 0x14024,
    ],
  },
  {
    compact: bits(51, 48),
    full: [bits(33), bits(55, 51), bits(71, 67), bits(87)],
    table: [0x0, 0x80, 0x4, 0x400, 0x200, 0x8, 0x100, 0x500, 0x600, 0x180, 0x10, 0x680, 0x300, 0x700, 0x580, 0x480],
  },
  {
    compact: bits(25, 23),
    full: [bits(45, 44), bits(65, 64), bits(86, 80)],
    table: [0x100, 0x0, 0x200, 0x102, 0x300, 0x101, 0x2, 0x240],
  },
  ...common,
];

const lowBits = { shift: 0, signed: false };
const signedLowBits = { shift: 0, signed: true };

/** The hardware's compaction tables, whose values IGA's GED library publishes. */
export const xe2Compaction: Compaction = {
  withRegisters: [
    { compact: splitIndex, full: [...typeBits, bits(98)], table: types },
    ...basic,
    {
      compact: bits(55, 52),
      full: [bits(97, 96), bits(103, 99), bits(118, 112), bits(121, 120)],
      table: [0x800, 0x0, 0x8800, 0x10, 0x8, 0x18, 0x50, 0x40, 0x20, 0x78, 0x38, 0x28, 0x58, 0x48, 0x70, 0x30],
    },
    src1Register,
  ],
  withImmediate: [{ compact: splitIndex, full: typeBits, table: types }, ...basic],
  immediate: bits(63, 52),
  immediates: {
    [DataType.UW]: lowBits,
    [DataType.UD]: lowBits,
    [DataType.UV]: lowBits,
    [DataType.V]: lowBits,
    [DataType.VF]: lowBits,
    [DataType.W]: signedLowBits,
    [DataType.D]: signedLowBits,
    [DataType.HF]: { shift: 4, signed: false },
    [DataType.F]: { shift: 20, signed: false },
  },
  ternary: ternaryForm(
    [
      0x128a8004, 0x120a8004, 0x128a8804, 0x120a8804, 0x1b8ec004, 0x1b8ec084, 0x1b0ec004, 0x128a8005, 0x120a8005,
      0x120aa004, 0x128aa004, 0x1b0ec084, 0x128a8800, 0x12888004, 0x36998005, 0x1b0ec003,
    ],
    [
      0x160301, 0x160201, 0x120300, 0x120201, 0x120301, 0x100300, 0x100301, 0x160b01, 0x140301, 0x140201, 0x100201,
      0x120100, 0x120101, 0x160a01, 0x122301, 0x122201,
    ],
  ),
  systolic: ternaryForm(
    [
      0xf99004, 0x4f99004, 0x20f99004, 0x24f99004, 0xf98004, 0x24f98004, 0x2dea9004, 0x2df69004, 0x2deb5004, 0x2df75004,
      0x2dea8004, 0x9ea9004, 0x9e69004, 0x9ea5004, 0x9e65004, 0x9ea8004,
    ],
    [
      0x120100, 0x120500, 0x120900, 0x121100, 0x121500, 0x121900, 0x122100, 0x122500, 0x122900, 0x120102, 0x120502,
      0x121102, 0x121502, 0x122902, 0x12010e, 0x12150e,
    ],
  ),
};
