/** What each instruction that makes or changes a payload writes to it. Sources count the words of its operands. */
import { SpvOp } from "@spv2gen/headers";
import type { Word } from "../../term-builder.ts";
import { type Block, at, wordBits } from "./block.ts";
import { Kind, type Letters } from "./operands.ts";
import { setSearchWindow } from "./windows.ts";
import { listOf } from "@spv2gen/stage";

export type Write = (payload: Block, words: readonly Word[]) => void;

/** A word's index, or what is made of the words. */
type Source = number | ((words: readonly Word[]) => Word | number);

/** Its start and its width. One of no width is only ever added to. */
type Field = readonly [start: number, bits: number];

const put =
  ([start, bits]: Field, source: Source): Write =>
  (payload, words) =>
    payload.write(start, bits, typeof source === "number" ? words[source]! : source(words));

const set = (field: Field, value = 1): Write => put(field, () => value);

const fromLanes =
  ([start, bits]: Field, lanes: number, source: number): Write =>
  (payload, words) =>
    payload.writeLanes(start, bits, lanes, words.slice(source, source + Math.ceil(bits / wordBits)));

const dword = (phase: number, index: number): Field => [at(phase, index), wordBits];
const byte = (phase: number, index: number, place: number): Field => [at(phase, index, 8 * place), 8];
const flags = (phase: number, index: number, bit: number): Field => [at(phase, index, bit), 0];

// Phases 0 to 3 are the same in all three messages.
const sourceCorner = dword(0, 2);
const controls = dword(0, 3);
const sourceIsField = flags(0, 3, 6);
const referenceIsField = flags(0, 3, 7);
const subpixelMode = flags(0, 3, 12);
const forwardTransform = flags(0, 3, 17);
const noBidirectionalRefinement = flags(0, 3, 18);
const blockBasedSkip = flags(0, 3, 19);
const interSad = flags(0, 3, 20);
const intraSad = flags(0, 3, 22);
const partitionMask = flags(0, 3, 24);
const searchFlags = byte(1, 0, 0);
const noBidirectionalMix = flags(1, 0, 2);
const stopsEarly = flags(1, 0, 5);
const skipBlockIs8x8: Field = [at(1, 0, 7), 1];
const earlyStopThreshold = byte(1, 0, 3);
const mostVectors: Field = [at(1, 1), 6];
const referencePolarities = byte(1, 1, 1);
const bidirectionalWeight = byte(1, 1, 2);
const noUnidirectionalMix = flags(1, 1, 28);
const sadWeights = dword(1, 3);
const referenceIds = dword(1, 6);
const intraPartitionMask = byte(1, 7, 0);
const addsVectorCost = flags(1, 7, 5);
const addsModeCost = flags(1, 7, 6);
const availableNeighbours = byte(1, 7, 1);
const vectorCostScale = flags(1, 7, 16);
const bilinear = flags(1, 7, 18);
const sourcePolarity: Field = [at(1, 7, 19), 1];
const weightsSad = flags(1, 7, 20);
const acOnlyHaar = flags(1, 7, 21);
const skipCentreMask = flags(1, 7, 0);
const lumaModePenalty = byte(2, 0, 0);
const lumaShapePenalties: Field = [at(2, 0, 8), 24];
const shapePenalties = dword(2, 1);
const wholeShapePenalty = byte(2, 2, 0);
const directionPenalty = byte(2, 2, 1);
const referencePenalty = byte(2, 2, 2);
const chromaModePenalty = byte(2, 2, 3);
const vectorCosts = [dword(2, 3), dword(2, 4)];
const refinedShapes = [byte(2, 5, 0), byte(2, 5, 1), byte(2, 5, 2)];
const transformThresholds = [dword(2, 6), dword(2, 7)];
/** Forward and backward in turn, for each of four blocks. */
const costCentres = listOf(8, (index) => dword(3, index));
// A refinement's vectors, and the rest of a check's payload.
const motionVectors: Field = [at(4, 0), 64];
const intraFlags: Field = [at(5, 1), 16];
const checksLumaOnly = byte(5, 1, 1);
const cornerLuma = byte(5, 1, 3);
const upperLuma = byte(5, 2, 0);
const upperRightLuma = byte(5, 6, 0);
const leftLuma = byte(6, 0, 0);
const neighbourModes = dword(6, 4);
const cornerChroma: Field = [at(6, 5), 16];
const nonDcPenalties = dword(6, 7);
const leftChroma: Field = [at(7, 0), 16];
const upperChroma: Field = [at(7, 4), 16];

export const setReferenceIds: Write = put(referenceIds, 0);

/** A bit for each of four blocks, forward and then backward. */
export const setPolarities: Write = (payload, words) => {
  set(referenceIsField)(payload, words);
  put(referencePolarities, 0)(payload, words);
};

const allBlocks = 0xf;

const polarities =
  (make: (words: readonly Word[]) => Word): Write =>
  (payload, words) =>
    setPolarities(payload, [make(words)]);

const refinement = [
  put(sourceCorner, 0),
  ...refinedShapes.map((field, index) => put(field, 3 + index)),
  put(subpixelMode, 6),
  fromLanes(motionVectors, 16, 1),
];

const lumaEdges = [
  put(intraPartitionMask, 0),
  put(availableNeighbours, 1),
  put(cornerLuma, 3),
  fromLanes(leftLuma, 16, 2),
  fromLanes(upperLuma, 16, 4),
  fromLanes(upperRightLuma, 8, 5),
];

/** The kind of payload, the operands before it, and the writes. An instruction with no payload among its operands starts from zeros. */
export type PayloadRow = readonly [kind: SpvOp, operands: Letters, ...writes: Write[]];

const { McePayload, ImePayload, RefPayload, SicPayload } = Kind;

export const payloadRows: Partial<Record<SpvOp, PayloadRow>> = {
  [SpvOp.SubgroupAvcMceSetInterBaseMultiReferencePenaltyINTEL]: [
    McePayload,
    "n",
    put(referencePenalty, 0),
    set(addsVectorCost),
  ],
  [SpvOp.SubgroupAvcMceSetInterShapePenaltyINTEL]: [
    McePayload,
    "q",
    put(shapePenalties, 0),
    put(wholeShapePenalty, ([, high]) => high!.and(0xff)),
    set(addsModeCost),
  ],
  [SpvOp.SubgroupAvcMceSetInterDirectionPenaltyINTEL]: [McePayload, "n", put(directionPenalty, 0), set(addsModeCost)],
  [SpvOp.SubgroupAvcMceSetMotionVectorCostFunctionINTEL]: [
    McePayload,
    "qvn",
    ...costCentres.map((field, index) => put(field, index % 2)),
    ...vectorCosts.map((field, index) => put(field, 2 + index)),
    put(vectorCostScale, 4),
    set(addsVectorCost),
  ],
  [SpvOp.SubgroupAvcMceSetAcOnlyHaarINTEL]: [McePayload, "", set(acOnlyHaar)],
  [SpvOp.SubgroupAvcMceSetSourceInterlacedFieldPolarityINTEL]: [
    McePayload,
    "n",
    set(sourceIsField),
    put(sourcePolarity, 0),
  ],
  [SpvOp.SubgroupAvcMceSetSingleReferenceInterlacedFieldPolarityINTEL]: [
    McePayload,
    "n",
    polarities(([forward]) => forward!.mul(allBlocks)),
  ],
  [SpvOp.SubgroupAvcMceSetDualReferenceInterlacedFieldPolaritiesINTEL]: [
    McePayload,
    "nn",
    polarities(([forward, backward]) => forward!.or(backward!.shl(4)).mul(allBlocks)),
  ],

  [SpvOp.SubgroupAvcImeInitializeINTEL]: [
    ImePayload,
    "pnn",
    put(sourceCorner, 0),
    put(partitionMask, 1),
    put(interSad, 2),
  ],
  [SpvOp.SubgroupAvcImeSetSingleReferenceINTEL]: [ImePayload, "pn", setSearchWindow],
  [SpvOp.SubgroupAvcImeSetDualReferenceINTEL]: [ImePayload, "ppn", setSearchWindow],
  [SpvOp.SubgroupAvcImeSetMaxMotionVectorCountINTEL]: [ImePayload, "n", put(mostVectors, 0)],
  [SpvOp.SubgroupAvcImeSetUnidirectionalMixDisableINTEL]: [ImePayload, "", set(noUnidirectionalMix)],
  [SpvOp.SubgroupAvcImeSetEarlySearchTerminationThresholdINTEL]: [
    ImePayload,
    "n",
    set(stopsEarly),
    put(earlyStopThreshold, 0),
  ],
  [SpvOp.SubgroupAvcImeSetWeightedSadINTEL]: [ImePayload, "n", set(weightsSad), put(sadWeights, 0)],

  [SpvOp.SubgroupAvcFmeInitializeINTEL]: [
    RefPayload,
    "pqnnnnn",
    ...refinement,
    put(interSad, 7),
    set(noBidirectionalRefinement),
  ],
  [SpvOp.SubgroupAvcBmeInitializeINTEL]: [
    RefPayload,
    "pqnnnnnn",
    ...refinement,
    put(bidirectionalWeight, 7),
    put(interSad, 8),
  ],
  [SpvOp.SubgroupAvcRefSetBidirectionalMixDisableINTEL]: [RefPayload, "", set(noBidirectionalMix)],
  [SpvOp.SubgroupAvcRefSetBilinearFilterEnableINTEL]: [RefPayload, "", set(bilinear)],

  [SpvOp.SubgroupAvcSicInitializeINTEL]: [SicPayload, "p", put(sourceCorner, 0)],
  [SpvOp.SubgroupAvcSicConfigureSkcINTEL]: [
    SicPayload,
    "nnqnn",
    put(controls, 0),
    set(searchFlags),
    put(skipCentreMask, 1),
    put(bidirectionalWeight, 4),
    put(interSad, 5),
    set(checksLumaOnly),
    fromLanes(motionVectors, 4, 2),
  ],
  [SpvOp.SubgroupAvcSicConfigureIpeLumaINTEL]: [
    SicPayload,
    "nnnnnnn",
    put(intraSad, 6),
    set(checksLumaOnly),
    ...lumaEdges,
  ],
  [SpvOp.SubgroupAvcSicConfigureIpeLumaChromaINTEL]: [
    SicPayload,
    "nnnnnnnnnn",
    put(cornerChroma, 7),
    put(intraSad, 9),
    set(intraFlags, 0),
    ...lumaEdges,
    fromLanes(leftChroma, 8, 6),
    fromLanes(upperChroma, 8, 8),
  ],
  [SpvOp.SubgroupAvcSicSetIntraLumaShapePenaltyINTEL]: [
    SicPayload,
    "n",
    put(lumaShapePenalties, ([packed]) => packed!.lshr(8)),
  ],
  [SpvOp.SubgroupAvcSicSetIntraLumaModeCostFunctionINTEL]: [
    SicPayload,
    "nnn",
    put(lumaModePenalty, 0),
    put(neighbourModes, 1),
    put(nonDcPenalties, 2),
  ],
  [SpvOp.SubgroupAvcSicSetIntraChromaModeCostFunctionINTEL]: [SicPayload, "n", put(chromaModePenalty, 0)],
  [SpvOp.SubgroupAvcSicSetBilinearFilterEnableINTEL]: [SicPayload, "", set(bilinear)],
  [SpvOp.SubgroupAvcSicSetSkcForwardTransformEnableINTEL]: [
    SicPayload,
    "q",
    set(forwardTransform),
    ...transformThresholds.map((field, index) => put(field, index)),
  ],
  [SpvOp.SubgroupAvcSicSetBlockBasedRawSkipSadINTEL]: [
    SicPayload,
    "n",
    set(blockBasedSkip),
    put(skipBlockIs8x8, ([type]) => type!.lshr(7)),
  ],
};
