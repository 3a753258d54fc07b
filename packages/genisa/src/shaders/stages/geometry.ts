/** A geometry thread has a primitive in each lane, or the invocations of one primitive, and writes all of its vertices to one entry. */
import { Op, SystemValue, Type, type Value, noValue } from "@spv2gen/ir";
import {
  type GeometryState,
  type ShaderState,
  urbAddressMask,
  urbPayloadOf,
  urbRowBytes,
  urbSlotBytes,
} from "@spv2gen/machine";
import { deadCode, promoteAllocas, simplify } from "@spv2gen/optimizer";
import { alignUp, slotOf, slotWords } from "@spv2gen/stage";
import {
  type SlotRead,
  addedSlots,
  components,
  emittedWords,
  findReads,
  replaceRead,
  setEmittedWords,
  wordsOf,
} from "./accesses.ts";
import { Cell, singleExit } from "./exit.ts";
import { inputLayoutOf, outputLayoutOf } from "./layout.ts";
import { type Stage, type Word, wordBytes } from "./stage.ts";
import { endWithLastWrite, entryBytesOf, readWords, writeChunk, writeIndexed } from "./urb.ts";
import { vertexChunks } from "./vertex-output.ts";

const wordBits = 32;
const rowWords = urbRowBytes / wordBytes;
const rowSlots = urbRowBytes / urbSlotBytes;
const [outputHandles, primitiveIds] = [1, 2];
const shortHandleMask = 0xffff;
const invocationShift = 27;
const mostInvocations = 32;
const mostPushedRegisters = 64;
/** Words that no vertex has. With them an emitted vertex says which it is, and the function's return how many there are. */
const [numberWord, totalWord] = [-1, -2];

type Inputs = Pick<
  GeometryState,
  "inputVertices" | "invocations" | "includesPrimitiveId" | "includesHandles" | "readOffset" | "readBytes"
>;

/** Words at constant places arrive in registers, as far as there is room. The others are read through the handles. */
function lowerInputs(stage: Stage, inputVertices: number, invocations: number): Inputs {
  const place = inputLayoutOf(stage);
  const reads = findReads(stage);
  const rowsOf = (read: SlotRead): number[] =>
    wordsOf(read).map((word) => Math.floor((place(word) ?? Infinity) / rowWords));
  const isFixed = ({ vertex, slots }: SlotRead): boolean =>
    invocations === 1 && slots === noValue && (stage.constantOf(vertex) ?? -1) >>> 0 < inputVertices;
  const rows = reads.filter(isFixed).flatMap(rowsOf).filter(Number.isFinite);
  const firstRow = rows.length === 0 ? 0 : Math.min(...rows);
  const room = Math.floor(mostPushedRegisters / rowWords / inputVertices);
  const endRow = Math.max(firstRow, ...rows.filter((row) => row < firstRow + room).map((row) => row + 1));
  const isPushed = (read: SlotRead): boolean => isFixed(read) && rowsOf(read).every((row) => row < endRow);
  const inputs = {
    inputVertices,
    invocations,
    includesPrimitiveId: stage.systemValues().has(SystemValue.PrimitiveId),
    includesHandles: !reads.every(isPushed),
    readOffset: firstRow * urbRowBytes,
    readBytes: (endRow - firstRow) * urbRowBytes,
  };
  const { inputHandles, dispatchStart } = urbPayloadOf(stage.device, { geometry: inputs as GeometryState });
  for (const read of reads) {
    const words = wordsOf(read).map(place);
    stage.at(read.row);
    if (isPushed(read)) {
      const start = dispatchStart + (stage.constantOf(read.vertex)! * (endRow - firstRow) - firstRow) * rowWords;
      replaceRead(
        stage,
        read,
        words.map((word) => stage.payloadLanes(start + word!).value),
      );
      continue;
    }
    const vertex = stage.vertexBelow(read.vertex, inputVertices, invocations).value;
    const handle = stage.inputHandle(inputHandles, vertex, invocations > 1);
    const slots = addedSlots(stage, read);
    replaceRead(stage, read, readWords(stage, Op.URBRead, { handle, slots }, words));
  }
  stage.supply((which) => {
    if (which === SystemValue.PrimitiveId) return stage.payloadLanes(primitiveIds);
    return which === SystemValue.InvocationId ? stage.payloadLanes(outputHandles).lshr(invocationShift) : undefined;
  });
  return inputs;
}

/** The stream of each row that emits a vertex or ends a primitive. */
function takeStreams(stage: Stage): Map<Value, number> {
  const { func } = stage;
  const streams = new Map<Value, number>();
  let stream = 0;
  for (const row of stage.find((op) => op === Op.SetStream || op === Op.GeometryOutput || op === Op.EndPrimitive)) {
    if (func.op(row) !== Op.SetStream) streams.set(row, stream);
    else {
      stream = func.immediate(row);
      func.remove(row);
    }
  }
  return streams;
}

/**
 * Counts the vertices and gathers their control bits, a dword at a time. The optimizer then finds what is constant.
 * Gives the bits for each vertex.
 */
function countVertices(stage: Stage, mostVertices: number, makesPoints: boolean): number {
  const { func } = stage;
  const streams = takeStreams(stage);
  const hasStreams = [...streams.values()].some((stream) => stream > 0);
  if (hasStreams && !makesPoints) stage.refuse("unsupported", "only points can go to streams other than 0");
  const hasCuts = !makesPoints && [...streams.keys()].some((row) => func.op(row) === Op.EndPrimitive);
  const bitsEach = hasStreams ? 2 : Number(hasCuts);
  const perWord = wordBits / bitsEach;
  const ret = singleExit(stage);
  const [count, bits] = [0, 1].map(() => {
    const cell = new Cell(stage);
    cell.store(stage.word(0).value);
    return cell;
  }) as [Cell, Cell];
  const flush = (enable: Value, vertices: Word): void => {
    const index = mostVertices > perWord ? vertices.max(1).sub(1).lshr(Math.log2(perWord)) : stage.word(0);
    stage.emit(hasStreams ? Op.GsStreamHeader : Op.GsCutControlHeader, Type.Void, enable, index.value, bits.load());
  };
  const addBits = (added: Word): void => bits.store(added.or(stage.term(bits.load())).value);
  for (const [row, stream] of streams) {
    const number = stage.at(row).term(count.load());
    if (func.op(row) === Op.EndPrimitive) {
      // Before the first vertex this marks the dword's last, which is either the last of all or is cleared again.
      if (hasCuts) addBits(stage.word(1).shl(number.sub(1).and(wordBits - 1)));
      func.remove(row);
      continue;
    }
    if (mostVertices > perWord) {
      const startsWord = number
        .and(perWord - 1)
        .eq(0)
        .and(number.below(mostVertices));
      flush(startsWord.and(number.ne(0)).value, number);
      bits.store(stage.term(bits.load()).unless(startsWord, 0).value);
    }
    if (stream > 0)
      addBits(
        stage
          .word(0)
          .unless(number.below(mostVertices), stream)
          .shl(number.mul(bitsEach).and(wordBits - 1)),
      );
    count.store(number.add(1).value);
    setEmittedWords(stage, row, emittedWords(stage, row).set(numberWord, number.value));
  }
  const total = stage.at(ret).term(count.load()).binary(Op.UMin, mostVertices);
  if (bitsEach > 0) flush(stage.always, total);
  stage.emit(Op.Output, Type.Void, total.value, noValue, noValue, totalWord);
  stage.run(promoteAllocas, simplify, deadCode);
  stage.show("count-vertices");
  return bitsEach;
}

const isControlRow = (op: Op): boolean => op === Op.GsCutControlHeader || op === Op.GsStreamHeader;

/** A strip ends with the last vertex anyway. */
function cutsNothing(stage: Stage, rows: readonly Value[], total: number | undefined): boolean {
  const bits = rows.length === 1 ? stage.constantOf(stage.func.arg(rows[0]!, 2)) : undefined;
  if (bits === undefined || total === undefined || stage.func.op(rows[0]!) !== Op.GsCutControlHeader) return false;
  return total <= wordBits && (bits & (2 ** Math.max(total - 1, 0) - 1)) === 0;
}

export function lowerGeometry(stage: Stage): Partial<ShaderState> {
  const { func, device } = stage;
  const { inputVertices, outputVertices, outputTopology, invocations = 1 } = stage.graphics.modes;
  if (inputVertices === undefined || outputVertices === undefined || outputTopology === undefined)
    return stage.refuse(
      "invalid",
      "a geometry shader must declare its input and output primitives, and OutputVertices",
    );
  if (invocations < 1 || invocations > mostInvocations)
    stage.refuse("limit", `a geometry shader has 1 to ${mostInvocations} invocations`);
  const bitsEach = countVertices(stage, outputVertices, outputTopology === "points");
  const inputs = lowerInputs(stage, inputVertices, invocations);
  const ret = singleExit(stage);
  const [totalRow] = stage.find((op) => op === Op.Output);
  const total = totalRow === undefined ? stage.word(0).value : func.arg(totalRow, 0);
  if (totalRow !== undefined) func.remove(totalRow);
  const controlRows = stage.find(isControlRow).filter((row) => stage.constantOf(func.arg(row, 0)) !== 0);
  const hasControl = bitsEach > 0 && !cutsNothing(stage, controlRows, stage.constantOf(total));
  const vertices = stage
    .find((op) => op === Op.GeometryOutput)
    .map((row) => {
      const words = emittedWords(stage, row);
      const number = words.get(numberWord)!;
      words.delete(numberWord);
      return { row, words, number, known: stage.constantOf(number) };
    });
  const { place, output } = outputLayoutOf(stage, [...new Set(vertices.flatMap(({ words }) => [...words.keys()]))]);
  const isWritten = ({ known = 0, words }: (typeof vertices)[number]): boolean =>
    known < outputVertices && words.size > 0;
  // Without a write that can end the thread, the count is written even if it is known.
  const last = vertices.findLast((vertex) => func.block(vertex.row) === func.block(ret) && isWritten(vertex));
  const staticVertexCount = hasControl || last?.known !== undefined ? stage.constantOf(total) : undefined;
  const controlSlot = staticVertexCount === undefined ? rowSlots : 0;
  const controlBytes = hasControl ? alignUp(Math.ceil((outputVertices * bitsEach) / 8), urbRowBytes) : 0;
  const firstSlot = controlSlot + controlBytes / urbSlotBytes;
  const vertexSlots = alignUp(output.slots.length, rowSlots);
  const entryBytes = entryBytesOf(stage, firstSlot + (staticVertexCount ?? outputVertices) * vertexSlots);

  stage.at(func.first(func.entry));
  const handle = stage.payloadLanes(outputHandles).and(device.hasLscUrb ? urbAddressMask : shortHandleMask);
  for (const vertex of vertices) {
    const { row, words, known } = vertex;
    const number = stage.at(row).term(vertex.number);
    const address = { handle, slots: known === undefined ? number.mul(vertexSlots) : undefined };
    const enable = known === undefined ? number.below(outputVertices).value : stage.always;
    for (const { slot, values } of isWritten(vertex) ? vertexChunks(stage, words, place) : [])
      writeChunk(stage, address, { slot: firstSlot + (known ?? 0) * vertexSlots + slot, values }, enable);
    func.remove(row);
  }
  for (const row of hasControl ? controlRows : []) {
    const [enable, index, bits] = [func.arg(row, 0), func.arg(row, 1), func.arg(row, 2)];
    const known = stage.at(row).constantOf(index);
    if (known === undefined) writeIndexed(stage, handle, controlSlot, stage.term(index), bits, enable);
    else {
      const values = components.map((component) => (component === known % slotWords ? bits : undefined));
      writeChunk(
        stage,
        { handle },
        { slot: controlSlot + slotOf(known), values },
        enable,
        (word) => word < controlSlot * slotWords + known,
      );
    }
  }
  for (const row of stage.find(isControlRow)) func.remove(row);
  if (staticVertexCount === undefined) writeChunk(stage.at(ret), { handle }, { slot: 0, values: [total] });
  else endWithLastWrite(stage, ret);

  const geometry: GeometryState = {
    ...inputs,
    topology: outputTopology,
    controlFormat: outputTopology === "points" ? "stream" : "cut",
    controlBytes,
    vertexBytes: vertexSlots * urbSlotBytes,
    ...(staticVertexCount !== undefined && { staticVertexCount }),
    entryBytes,
  };
  return { geometry, output };
}
