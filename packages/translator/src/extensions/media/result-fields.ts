/** Where each instruction that reads a result finds its value. */
import { SpvOp } from "@spv2gen/headers";
import type { Word } from "../../term-builder.ts";
import { type Block, at, choose } from "./block.ts";
import { Kind } from "./operands.ts";
import { listOf } from "@spv2gen/stage";

/** Its start, its width, and how many lanes have one of their own. */
type Field = readonly [start: number, bits: number, count?: number];

const { MceResult, ImeResult, SicResult, SingleStreamOut, DualStreamOut } = Kind;

export const resultFields: Partial<Record<SpvOp, readonly [kind: SpvOp, ...Field]>> = {
  [SpvOp.SubgroupAvcMceGetInterMajorShapeINTEL]: [MceResult, at(0, 0), 2],
  [SpvOp.SubgroupAvcMceGetInterMotionVectorCountINTEL]: [MceResult, at(0, 0, 24), 5],
  [SpvOp.SubgroupAvcMceGetBestInterDistortionsINTEL]: [MceResult, at(0, 2), 16],
  [SpvOp.SubgroupAvcMceGetInterMinorShapeINTEL]: [MceResult, at(0, 6, 8), 8],
  [SpvOp.SubgroupAvcMceGetInterDirectionsINTEL]: [MceResult, at(0, 6, 16), 8],
  [SpvOp.SubgroupAvcMceGetMotionVectorsINTEL]: [MceResult, at(1, 0), 64, 16],
  [SpvOp.SubgroupAvcMceGetInterDistortionsINTEL]: [MceResult, at(5, 0), 16, 16],
  [SpvOp.SubgroupAvcMceGetInterReferenceIdsINTEL]: [MceResult, at(6, 0), 32],
  [SpvOp.SubgroupAvcImeGetUnidirectionalEarlySearchTerminationINTEL]: [ImeResult, at(0, 6, 24), 1],
  [SpvOp.SubgroupAvcImeGetTruncatedSearchIndicationINTEL]: [ImeResult, at(0, 6, 25), 1],
  [SpvOp.SubgroupAvcImeGetWeightingPatternMinimumMotionVectorINTEL]: [ImeResult, at(1, 0), 32],
  [SpvOp.SubgroupAvcImeGetWeightingPatternMinimumDistortionINTEL]: [ImeResult, at(5, 0), 16],
  [SpvOp.SubgroupAvcSicGetIpeLumaShapeINTEL]: [SicResult, at(0, 0, 4), 2],
  [SpvOp.SubgroupAvcSicGetInterRawSadsINTEL]: [SicResult, at(0, 2, 16), 16],
  [SpvOp.SubgroupAvcSicGetBestIpeLumaDistortionINTEL]: [SicResult, at(0, 3), 16],
  [SpvOp.SubgroupAvcSicGetBestIpeChromaDistortionINTEL]: [SicResult, at(0, 3, 16), 16],
  [SpvOp.SubgroupAvcSicGetPackedIpeLumaModesINTEL]: [SicResult, at(0, 4), 64],
  [SpvOp.SubgroupAvcSicGetIpeChromaModeINTEL]: [SicResult, at(0, 6), 2],
  [SpvOp.SubgroupAvcSicGetPackedSkcLumaCountThresholdINTEL]: [SicResult, at(6, 1), 32],
  [SpvOp.SubgroupAvcSicGetPackedSkcLumaSumThresholdINTEL]: [SicResult, at(6, 2), 64],
};

/** The best matches in a reference follow the plain result, in two phases. */
export const streamOf = (reference: number): number => at(7 + 2 * reference, 0);

/** A stream's fields for 16x16, 16x8, 8x16 and 8x8 blocks. */
const vectors: readonly Field[] = [
  [at(0, 5), 32],
  [at(1, 0), 32, 2],
  [at(1, 2), 32, 2],
  [at(1, 4), 32, 4],
];
const distortions: readonly Field[] = [
  [at(0, 4), 16],
  [at(0, 0), 16, 2],
  [at(0, 1), 16, 2],
  [at(0, 2), 16, 4],
];
const referenceIds: readonly Field[] = [
  [at(0, 4, 16), 4],
  [at(0, 6), 4, 2],
  [at(0, 6, 8), 4, 2],
  [at(0, 6, 16), 4, 4],
];

export const streamFields: Partial<Record<SpvOp, readonly [kind: SpvOp, byShape: readonly Field[]]>> = {
  [SpvOp.SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeMotionVectorsINTEL]: [SingleStreamOut, vectors],
  [SpvOp.SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeDistortionsINTEL]: [SingleStreamOut, distortions],
  [SpvOp.SubgroupAvcImeGetStreamoutSingleReferenceMajorShapeReferenceIdsINTEL]: [SingleStreamOut, referenceIds],
  [SpvOp.SubgroupAvcImeGetStreamoutDualReferenceMajorShapeMotionVectorsINTEL]: [DualStreamOut, vectors],
  [SpvOp.SubgroupAvcImeGetStreamoutDualReferenceMajorShapeDistortionsINTEL]: [DualStreamOut, distortions],
  [SpvOp.SubgroupAvcImeGetStreamoutDualReferenceMajorShapeReferenceIdsINTEL]: [DualStreamOut, referenceIds],
};

export function readStream(result: Block, byShape: readonly Field[], [shape, direction]: readonly Word[]): Word {
  const ofReference = (reference: number) => (): Word =>
    choose(
      shape!,
      byShape.map(
        ([start, bits, count]) =>
          () =>
            result.read(streamOf(reference) + start, bits, count)[0]!,
      ),
    );
  return direction ? choose(direction, [ofReference(0), ofReference(1)]) : ofReference(0)();
}

/** The borders of the forward window, which is image 1, or of the backward one, which is image 2. */
export function bordersReached(result: Block, image: Word): Word {
  const none = (): Word => image.like(0);
  const borders = (bit: number) => (): Word => result.read(at(0, 1, bit), 4)[0]!;
  return choose(image, [none, borders(0), borders(4), none]);
}

/** For each of four blocks, forward and then backward, the polarity of the image that its reference id names. */
export function referencePolarities([ids, polarities]: readonly Word[]): Word {
  const bitOf = (direction: number, block: number): Word => {
    const image = ids!
      .lshr(8 * block + 4 * direction)
      .and(0xf)
      .shl(1)
      .add(direction);
    return polarities!
      .lshr(image)
      .and(1)
      .shl(4 * direction + block);
  };
  return listOf(8, (bit) => bitOf(bit >> 2, bit & 3)).reduce((all, one) => all.or(one));
}
