/**
 * The extension leaves its default costs to the implementation. These are the values that Intel's compiler gives, so that
 * an encoder makes the same choices with either.
 */
import { SpvOp } from "@spv2gen/headers";

/** Lower quantization parameters have the costs of this one. */
export const lowestQuantizer = 14;
export const highestQuantizer = 51;

/** For P, B and I slices, a hexadecimal cost for each quantization parameter. A slice that has none costs 0. */
export type CostTable = readonly [bits: number, predicted?: string, bidirectional?: string, intra?: string];

const referencePenalties = `04 04 08 08 08 08 0c 0c 0c 18 18 18 1a 1c 1c 1e 28 29 2a 2b 2d 2e 38 39 3a 3c 3d 3f 48 49 4a 4b 4d 4e 58 59 5a 5b`;
const modePenalties = `07 07 0e 0e 0e 0e 1b 1b 1b 1e 1e 1e 29 2b 2b 2c 2e 38 39 3a 3b 3c 3e 48 49 4a 4b 4d 4e 58 59 5a 5b 5c 5e 68 69 6a`;

export const costTables: Partial<Record<SpvOp, CostTable>> = {
  [SpvOp.SubgroupAvcMceGetDefaultInterBaseMultiReferencePenaltyINTEL]: [8, referencePenalties, referencePenalties],
  [SpvOp.SubgroupAvcMceGetDefaultInterDirectionPenaltyINTEL]: [
    8,
    undefined,
    `02 02 04 04 04 04 06 06 06 08 08 08 0a 0c 0c 0e 18 19 1a 1b 1d 1e 28 29 2a 2c 2d 2f 38 39 3a 3b 3d 3e 48 49 4a 4b`,
  ],
  [SpvOp.SubgroupAvcMceGetDefaultIntraLumaModePenaltyINTEL]: [
    8,
    modePenalties,
    modePenalties,
    `0f 18 28 28 28 28 2c 2c 2c 2d 2d 2d 38 38 38 39 3b 3b 3c 3d 3f 3f 49 4a 4b 4c 4d 4f 59 5a 5b 5c 5e 5c 5d 5f 68 69`,
  ],
  [SpvOp.SubgroupAvcMceGetDefaultInterShapePenaltyINTEL]: [
    64,
    `0506040208 0506040208 0b0d090519 0b0d090519 0b0d090519 0b0d090519 181a0d071d 181a0d071d 181a0d071d 1b1d190a29
  1b1d190a29 1b1d190a29 1e281c0d2b 282a1e0f2d 282a1e0f2d 2a2c28192f 2b2d291b39 2c2f2a1c3a 2e382c1d3b 2f392d1f3c
  393b2f293e 3a3c38293f 3b3d392b49 3c3f3a2c4a 3e483c2d4b 484a3d2f4c 494a3e384d 4a4c483a4f 4b4d493b59 4c4f4a3c5a
  4e584c3d5b 4f594d3f5c 595b4f485e 5a5c58495f 5b5d594b69 5c5f5a4c6a 5e685c4d6b 68695d4f6c`,
    `060a08060c 060a08060c 0c1b190d1c 0c1b190d1c 0c1b190d1c 0c1b190d1c 19281d1a29 19281d1a29 19281d1a29 1c2b291d2c
  1c2b291d2c 1c2b291d2c 1f2d2b282f 29382d2a39 29382d2a39 2b392f2b3b 2c3b392d3c 2e3c3a2f3e 2f3d3b383f 383e3c3948
  3a493e3b4a 3b493f3b4b 3c4b493d4c 3e4c4a3f4e 3f4d4b484f 494f4c4959 49584d4a59 4b5a4f4c5b 4c5b594d5c 4e5c5a4f5e
  4f5d5b585f 585f5c5968 5a685e5a6a 5b695f5c6b 5c6b695d6c 5e6c6a5f6e 5f6d6b686f 696f6c6979`,
  ],
  [SpvOp.SubgroupAvcMceGetDefaultIntraLumaShapePenaltyINTEL]: [
    32,
    `391e1a00 391e1a00 492e2a00 492e2a00 492e2a00 492e2a00 4d3b2f00 4d3b2f00 4d3b2f00 593e3a00 593e3a00 593e3a00
  5b493d00 5d4b3f00 5d4b3f00 5f4c4900 694e4a00 6a584b00 6b594d00 6c5a4e00 6e5b5800 6f5c5900 795e5a00 7a685b00
  7b695d00 7d6a5e00 7e6b6800 886d6900 896e6a00 8a786b00 8b796d00 8c7a6e00 8e7b7800 8f7c7900 8f7e7a00 8f887b00
  8f897d00 8f8a7e00`,
    `3a2a2900 3a2a2900 4a3a3900 4a3a3900 4a3a3900 4a3a3900 4f3f3d00 4f3f3d00 4f3f3d00 5a4a4900 5a4a4900 5a4a4900
  5d4d4b00 5f4f4d00 5f4f4d00 69594f00 6a5a5900 6b5b5a00 6d5d5b00 6e5e5c00 78685e00 79695f00 7a6a6900 7b6b6a00
  7d6d6b00 7e6e6c00 88786d00 89796f00 8a7a7900 8b7b7a00 8d7d7b00 8e7e7c00 8f887e00 8f897f00 8f8a8900 8f8b8a00
  8f8d8b00 8f8e8c00`,
    `2f000000 2f000000 3f000000 3f000000 3f000000 3f020000 4b030000 4b030000 4b030000 4f050000 4f050000 4f050000
  59060000 5b070000 5b070000 5d080000 5f0a0000 68290000 692a0000 6a2b0000 6c2d0000 6d3b0000 6f3c0000 783e0000
  793f0000 7b480000 7c490000 7e4a0000 7f4b0000 884e0000 89580000 8b590000 8c5a0000 8d5d0000 8f5f0000 8f680000
  8f690000 8f6a0000`,
  ],
  [SpvOp.SubgroupAvcMceGetDefaultInterMotionVectorCostTableINTEL]: [
    64,
    `0f0e0c0a09050401 0f0e0c0a09050401 1f1e1c1a190a0802 1f1e1c1a190a0802 1f1e1c1a190a0802 1f1e1c1a190a0802
  2b2b291f1e0f0c03 2b2b291f1e0f0c03 2b2b291f1e0f0c03 2f2e2c2a291a1804 2f2e2c2a291a1804 2f2e2c2a291a1804
  39392f2d2b1d1a05 3b3b392f2e1f1c06 3b3b392f2e1f1c06 3d3c3b3938291e07 3f3e3c3a392a2808 48483e3b3a2b2909
  49493f3d3b2d2a0a 4a4a483e3c2e2b0b 4c4b4a483f382d0d 4d4c4b4948392e0e 4f4e4c4a493a3818 58584e4b4a3b3919
  59594f4d4b3d3a1a 5b5a594e4d3e3c1c 5c5b59584e483d1d 5e5d5b5958493f1f 5f5e5c5a594a4828 68685e5b5a4b4929
  69695f5d5b4d4a2a 6b6a685e5d4e4b2b 6c6b6a685e584d2d 6d6c6b6968594e2e 6f6e6c6a695a5838 6f6f6e6b6a5b5939
  6f6f6f6d6b5d5a3a 6f6f6f6e6d5e5b3b`,
    `180e0c0a06020200 180e0c0a06020200 281e1c1a0c040400 281e1c1a0c040400 281e1c1a0c040400 281e1c1a0c040400
  2c2b291f19060600 2c2b291f19060600 2c2b291f19060600 382e2c2a1c080800 382e2c2a1c080800 382e2c2a1c080800
  3a392f2d1f0a0a00 3c3b392f290c0c00 3c3b392f290c0c00 3e3c3b392b0e0e00 483e3c3a2c181800 49483e3b2e191900
  4a493f3d2f1a1a00 4b4a483e381b1b00 4d4b4a483a1d1d00 4e4c4b493b1e1e00 584e4c4a3c282800 59584e4b3e292900
  5a594f4d3f2a2a00 5c5a594e492c2c00 5d5b5958492d2d00 5f5d5b594b2f2f00 685e5c5a4c383800 69685e5b4e393900
  6a695f5d4f3a3a00 6b6a685e583b3b00 6d6b6a685a3d3d00 6e6c6b695b3e3e00 6f6e6c6a5c484800 6f6f6e6b5e494900
  6f6f6f6d5f4a4a00 6f6f6f6e694b4b00`,
  ],
};

/** The dwords of the costs that depend on nothing. */
export const fixedCosts: Partial<Record<SpvOp, readonly number[]>> = {
  [SpvOp.SubgroupAvcMceGetDefaultHighPenaltyCostTableINTEL]: [0x4e483d1d, 0x5c5b5958],
  [SpvOp.SubgroupAvcMceGetDefaultMediumPenaltyCostTableINTEL]: [0x2b1d1a05, 0x39392f2d],
  [SpvOp.SubgroupAvcMceGetDefaultLowPenaltyCostTableINTEL]: [0x09050401, 0x0f0e0c0a],
  [SpvOp.SubgroupAvcMceGetDefaultNonDcLumaIntraPenaltyINTEL]: [0x040c24],
  [SpvOp.SubgroupAvcMceGetDefaultIntraChromaModeBasePenaltyINTEL]: [0],
};
