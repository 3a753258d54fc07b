/** The two tessellation stages, which share a patch's entry. */
import { Op, SystemValue, Type, type Value, noValue } from "@spv2gen/ir";
import { type DomainState, type HullState, type ShaderState, urbPayloadOf, urbRowBytes } from "@spv2gen/machine";
import { mostPatchVertices, slotWords } from "@spv2gen/stage";
import {
  type Access,
  type WordWrite,
  addedSlots,
  findReads,
  hullWriteOf,
  isHullWrite,
  reachOf,
  replaceRead,
  wordsOf,
} from "./accesses.ts";
import { singleExit } from "./exit.ts";
import { type PatchLayout, type WordMap, inputLayoutOf, patchLayoutOf } from "./layout.ts";
import { type Stage, type Word, wordBytes } from "./stage.ts";
import { type Keeps, chunksOf, endWithLastWrite, entryBytesOf, plus, readWords, writeChunk } from "./urb.ts";
import { writeVertex } from "./vertex-output.ts";

const rowWords = urbRowBytes / wordBytes;
/** Dwords of `r0`. */
const [patchHandleWord, primitiveIdWord, instanceWord] = [0, 1, 2];
/** Registers of a thread that has a patch in each lane. */
const [patchHandles, primitiveIds] = [1, 2];
/** Registers of an evaluation thread. */
const [firstCoordinate, vertexHandles] = [1, 4];
const mostPushedRows = 24;
const lastPushedOffset = 63;

interface PatchPlace {
  /** Nothing is added at run time. */
  readonly isFixed: boolean;
  readonly place: WordMap;
  readonly slots: () => Word | undefined;
}

/** An access's place in the patch's entry: for each word a constant, and slots to add at run time. */
function inPatch(stage: Stage, layout: PatchLayout, access: Access): PatchPlace {
  const { isPatch, vertex, slots } = access;
  const { outputVertices = mostPatchVertices } = layout.modes;
  const known = isPatch ? 0 : stage.constantOf(vertex);
  const isThere = known === undefined || (known >= 0 && known < outputVertices);
  return {
    isFixed: known !== undefined && slots === noValue,
    place(word: number): number | undefined {
      const first = isPatch ? layout.patchWord(word) : layout.vertexWord(word);
      return first === undefined || !isThere ? undefined : first + (known ?? 0) * layout.vertexSlots * slotWords;
    },
    slots: (): Word | undefined =>
      plus(
        known === undefined
          ? stage.vertexBelow(vertex, outputVertices, outputVertices).mul(layout.vertexSlots)
          : undefined,
        addedSlots(stage, access),
      ),
  };
}

/** Stores that differ only in their constant words. */
interface Group {
  readonly first: WordWrite;
  readonly enable: Value;
  /** By the word of the entry, the row that stores it. */
  readonly rows: Map<number, Value>;
}

/** Neighbouring stores are grouped, as long as nothing between them could tell. */
function groupWrites(stage: Stage, layout: PatchLayout): Group[] {
  const { func } = stage;
  const groups: Group[] = [];
  let open: Group[] = [];
  for (const row of stage.find(
    (op) => isHullWrite(op) || op === Op.URBReadOutput || op === Op.Barrier || op === Op.Br,
  )) {
    if (!isHullWrite(func.op(row))) {
      open = [];
      continue;
    }
    const write = hullWriteOf(stage, row);
    const enable = func.arg(row, 2);
    const word = inPatch(stage, layout, write).place(write.word);
    if (word === undefined || stage.constantOf(enable) === 0 || func.op(func.arg(row, 3)) === Op.Undef) continue;
    const takes = ({ first, enable: other }: Group): boolean =>
      first.isPatch === write.isPatch &&
      first.vertex === write.vertex &&
      first.slots === write.slots &&
      other === enable;
    const isApart = ({ first, rows }: Group): boolean =>
      first.isPatch !== write.isPatch ||
      (first.vertex === write.vertex && first.slots === write.slots && !rows.has(word));
    open = open.filter((group) => func.block(group.first.row) === func.block(row) && (takes(group) || isApart(group)));
    if (!open.some(takes)) open.push(groups[groups.push({ first: write, enable, rows: new Map() }) - 1]!);
    const { rows } = open.find(takes)!;
    rows.delete(word);
    rows.set(word, row);
  }
  return groups;
}

const keepsAll: Keeps = () => true;

/** A write needs no mask for a word that no invocation ever stores to, but for those among the levels. */
function storedWords(stage: Stage, layout: PatchLayout): Keeps {
  const writes = stage.find(isHullWrite).map((row) => hullWriteOf(stage, row));
  const stored = new Set(
    writes.flatMap((write) => reachOf(write, write.word).map(write.isPatch ? layout.patchWord : layout.vertexWord)),
  );
  const [start, stride] = [layout.firstVertexSlot * slotWords, layout.vertexSlots * slotWords];
  return (word) => word < rowWords || stored.has(word < start ? word : start + ((word - start) % stride));
}

function lowerWrites(stage: Stage, layout: PatchLayout, handle: () => Word): void {
  const { func } = stage;
  const stored = storedWords(stage, layout);
  for (const { first, enable, rows } of groupWrites(stage, layout)) {
    const keeps = first.slots === noValue ? stored : keepsAll;
    const values = new Map([...rows].map(([word, row]) => [word, func.arg(row, 3)]));
    for (const chunk of chunksOf(stage, values, keeps)) {
      const start = chunk.slot * slotWords;
      stage.at([...rows].findLast(([word]) => word >= start && word < start + chunk.values.length)![1]);
      writeChunk(stage, { handle: handle(), slots: inPatch(stage, layout, first).slots() }, chunk, enable, keeps);
    }
  }
  for (const row of stage.find(isHullWrite)) func.remove(row);
}

/** A thread with one patch starts with all its lanes on. Those past the last invocation go straight to a new end. */
function skipSpareLanes(stage: Stage, ret: Value, invocations: number): Value {
  const { func } = stage;
  const [body, last, entry, exit] = [func.entry, func.block(ret), func.addBlock(), func.addBlock()];
  func.blocks = [entry, ...func.blocks.filter((block) => block !== entry)];
  const id = stage.atEndOf(entry).nullary(Op.SystemValue, Type.I32, SystemValue.InvocationId);
  stage.branch(stage.term(id).below(invocations).value, body, exit);
  func.remove(ret);
  stage.atEndOf(last).jump(exit);
  stage.atEndOf(exit).ret();
  return func.last(exit);
}

const unknownSize = (stage: Stage, option: string): never =>
  stage.refuse("invalid", `the shader reads PatchVertices, so it needs the pipeline's ${option}`);

export function lowerControl(stage: Stage): Partial<ShaderState> {
  const { func, device } = stage;
  const { hasMultiPatchHull: isMultiPatch, hullInstanceMask } = device;
  const layout = patchLayoutOf(stage);
  const { outputVertices = 0 } = layout.modes;
  const { patchControlPoints } = stage.graphics.pipeline;
  if (outputVertices < 1 || outputVertices > mostPatchVertices)
    stage.refuse("invalid", `a tessellation-control shader needs OutputVertices, from 1 to ${mostPatchVertices}`);
  const lanes = device.simdWidths[0]!;
  const hull: HullState = {
    mode: isMultiPatch ? "multi-patch" : "single-patch",
    instances: isMultiPatch ? outputVertices : Math.ceil(outputVertices / lanes),
    inputVertices: patchControlPoints ?? 0,
    includesPrimitiveId: isMultiPatch && stage.systemValues().has(SystemValue.PrimitiveId),
    entryBytes: entryBytesOf(stage, layout.firstVertexSlot + outputVertices * layout.vertexSlots),
  };
  const { inputHandles } = urbPayloadOf(device, { hull });
  const handle = (): Word => (isMultiPatch ? stage.payloadLanes(patchHandles) : stage.payloadWord(patchHandleWord));
  const inputHandle = (vertex: Value): Word => {
    const index = stage.vertexBelow(vertex, patchControlPoints ?? mostPatchVertices, outputVertices);
    return stage.inputHandle(inputHandles, index.value, !isMultiPatch);
  };

  const inputWord = inputLayoutOf(stage);
  for (const read of findReads(stage)) {
    stage.at(read.row);
    const { place, slots } = inPatch(stage, layout, read);
    const address = read.isOutput
      ? { handle: handle(), slots: slots() }
      : { handle: inputHandle(read.vertex), slots: addedSlots(stage, read) };
    const words = wordsOf(read).map(read.isOutput ? place : inputWord);
    replaceRead(stage, read, readWords(stage, read.isOutput ? Op.URBReadOutput : Op.URBRead, address, words));
  }
  lowerWrites(stage, layout, handle);
  if (hull.instances === 1) for (const barrier of stage.find((op) => op === Op.Barrier)) func.remove(barrier);

  let ret = singleExit(stage);
  if (!isMultiPatch && outputVertices % lanes !== 0) ret = skipSpareLanes(stage, ret, outputVertices);
  // No domain has a level in the first dword.
  if (!endWithLastWrite(stage.at(ret), ret))
    writeChunk(
      stage,
      { handle: handle() },
      { slot: 0, values: [stage.word(0).value, undefined] },
      stage.always,
      keepsAll,
    );
  stage.supply((which) => {
    if (which === SystemValue.PatchVertices)
      return stage.word(patchControlPoints ?? unknownSize(stage, "patchControlPoints"));
    if (which === SystemValue.PrimitiveId)
      return isMultiPatch ? stage.payloadLanes(primitiveIds) : stage.payloadWord(primitiveIdWord);
    if (which !== SystemValue.InvocationId) return undefined;
    const shift = Math.log2(hullInstanceMask & -hullInstanceMask);
    const field = hull.instances === 1 ? stage.word(0) : stage.payloadWord(instanceWord).and(hullInstanceMask);
    const instance = shift === 0 ? field : field.lshr(shift);
    return isMultiPatch ? instance : instance.mul(lanes).add(stage.term(stage.nullary(Op.LaneId, Type.I32)));
  });
  return { hull };
}

export function lowerEvaluation(stage: Stage): Partial<ShaderState> {
  const { device } = stage;
  const layout = patchLayoutOf(stage);
  const { domain, partitioning = "integer", vertexOrder = "ccw", makesPoints, outputVertices } = layout.modes;
  const reads = findReads(stage).map((read) => ({ read, ...inPatch(stage, layout, read) }));
  const rowsOf = ({ read, place }: (typeof reads)[number]): number[] =>
    wordsOf(read)
      .flatMap((word) => place(word) ?? [])
      .map((word) => Math.floor(word / rowWords));
  const rows = reads.filter(({ isFixed }) => isFixed).flatMap(rowsOf);
  const firstRow = Math.min(lastPushedOffset, ...rows);
  const endRow = Math.max(firstRow, ...rows.filter((row) => row < firstRow + mostPushedRows).map((row) => row + 1));
  const state: DomainState = {
    domain,
    partitioning,
    topology: makesPoints ? "points" : domain === "isolines" ? "lines" : `triangles-${vertexOrder}`,
    readOffset: endRow > firstRow ? firstRow * urbRowBytes : 0,
    readBytes: (endRow - firstRow) * urbRowBytes,
  };
  const start = (urbPayloadOf(device, { domain: state }).dispatchStart * device.registerBytes) / wordBytes;
  for (const each of reads) {
    const { read, place, slots, isFixed } = each;
    const words = wordsOf(read).map(place);
    stage.at(read.row);
    const values =
      isFixed && rowsOf(each).every((row) => row < endRow)
        ? words.map((word) =>
            word === undefined ? undefined : stage.payloadWord(start + word - firstRow * rowWords).value,
          )
        : readWords(stage, Op.URBRead, { handle: stage.payloadWord(patchHandleWord), slots: slots() }, words);
    replaceRead(stage, read, values);
  }
  stage.supply((which) => {
    if (which === SystemValue.PatchVertices)
      return stage.word(outputVertices ?? unknownSize(stage, "patchOutputVertices"));
    if (which === SystemValue.PrimitiveId) return stage.payloadWord(primitiveIdWord);
    const axis = which - SystemValue.TessCoord;
    if (axis < 0 || axis > 2) return undefined;
    return axis < 2 || domain === "triangles" ? stage.payloadLanes(firstCoordinate + axis) : stage.word(0);
  });
  return { domain: state, output: writeVertex(stage, vertexHandles) };
}
