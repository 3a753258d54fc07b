/** What the stages of one pipeline gain from knowing each other: constants, fewer varyings, and those packed. */
import { Op, Type, type Value, noValue } from "@spv2gen/ir";
import { cleanControlFlow, deadCode, simplify } from "@spv2gen/optimizer";
import {
  Interpolation,
  type ShaderStage,
  VertexWord,
  alignUp,
  firstLocationSlot,
  shaderStages,
  slotOf,
  slotWords,
} from "@spv2gen/stage";
import { emittedWords, findReads, hullWriteOf, isHullWrite, reachOf, setEmittedWords, wordsOf } from "./accesses.ts";
import { gatherOutputs } from "./exit.ts";
import type { Stage } from "./stage.ts";

const firstLocationWord = firstLocationSlot * slotWords;

const followers: Partial<Record<ShaderStage, readonly ShaderStage[]>> = {
  vertex: ["tessellation-control", "geometry", "fragment"],
  "tessellation-control": ["tessellation-evaluation"],
  "tessellation-evaluation": ["geometry", "fragment"],
  geometry: ["fragment"],
};

/** Introduces neighbours to each other, and gives the stages in the pipeline's order. */
export function connect(stages: readonly Stage[]): Stage[] {
  const ordered = stages.toSorted((a, b) => shaderStages.indexOf(a.name) - shaderStages.indexOf(b.name));
  const isPipeline = ordered.every(
    ({ graphics, name }, index) => graphics.isLinked && name !== ordered[index + 1]?.name,
  );
  ordered.forEach((stage, index) => {
    const next = ordered[index + 1];
    if (isPipeline && next && followers[stage.name]?.includes(next.name)) [stage.next, next.previous] = [next, stage];
  });
  return ordered;
}

/** Each vertex that a stage other than tessellation control hands on. */
function verticesOf(stage: Stage): Map<number, Value>[] {
  const { func } = stage;
  if (stage.name === "geometry")
    return stage.find((op) => op === Op.GeometryOutput).map((row) => emittedWords(stage, row));
  gatherOutputs(stage);
  return [new Map(stage.find((op) => op === Op.Output).map((row) => [func.immediate(row), func.arg(row, 0)]))];
}

/** Gives each word another number, or drops it for `undefined`. Says whether any was dropped. */
function renumberOutputs(stage: Stage, renumber: (word: number) => number | undefined): boolean {
  const { func } = stage;
  let drops = false;
  for (const row of stage.find((op) => op === Op.Output || op === Op.GeometryOutput)) {
    const words =
      func.op(row) === Op.Output ? [[func.immediate(row), noValue] as const] : [...emittedWords(stage, row)];
    const kept = words.flatMap(([word, value]) =>
      renumber(word) === undefined ? [] : [[renumber(word)!, value] as const],
    );
    drops ||= kept.length < words.length;
    if (func.op(row) === Op.GeometryOutput) setEmittedWords(stage, row, kept);
    else if (kept.length === 0) func.remove(row);
    else func.setImmediate(row, kept[0]![0]);
  }
  return drops;
}

/** A word that is the same constant in every vertex, or is never written, need not be read. */
function passConstants(producer: Stage, consumer: Stage): void {
  const vertices = verticesOf(producer);
  let replaces = false;
  const replace = (user: Value, word: number): void => {
    const values = new Set(vertices.flatMap((vertex) => vertex.get(word) ?? []));
    const [first] = values;
    const constant = first === undefined ? 0 : producer.constantOf(first);
    if (values.size > 1 || constant === undefined || (first === undefined && word < firstLocationWord)) return;
    consumer.func.replace(user, consumer.integer(Type.I32, constant));
    replaces = true;
  };
  for (const row of consumer.find((op) => op === Op.InputVec)) replace(row, consumer.func.immediate(row));
  for (const { slot, slots, users, isOutput } of findReads(consumer))
    if (slots === noValue && !isOutput)
      users.forEach((list, component) => list?.forEach((user) => replace(user, slot * slotWords + component)));
  if (replaces) consumer.run(simplify, deadCode, cleanControlFlow);
}

/** Components are packed, and equal ones shared. Hardware interpolates all of a slot or none of it. */
function packForFragment(producer: Stage, consumer: Stage): boolean {
  const { func } = consumer;
  const vertices = verticesOf(producer);
  const rows = consumer.find((op) => op === Op.InputVec).sort((a, b) => func.immediate(a) - func.immediate(b));
  const isFlat = (row: Value): boolean => consumer.constantOf(func.arg(row, 0)) === Interpolation.Flat;
  const located = rows.filter((row) => func.immediate(row) >= firstLocationWord);
  const readsPrimitiveId = rows.some((row) => func.immediate(row) === (VertexWord.PrimitiveId as number));
  const packed = new Map<number, number>();
  let end = firstLocationWord;
  for (const flat of [false, true]) {
    const byValues = new Map<string, number>();
    for (const row of located.filter((each) => isFlat(each) === flat)) {
      const word = func.immediate(row);
      const values = vertices.map((vertex) => vertex.get(word)).join();
      if (!byValues.has(values)) {
        if (packed.has(word)) consumer.refuse("invalid", "a component is read both flat and interpolated");
        packed.set(word, end);
        byValues.set(values, end++);
      }
      func.setImmediate(row, byValues.get(values)!);
    }
    end = alignUp(end, slotWords);
  }
  producer.passed = { vertex: [], patch: [] };
  const isBuiltIn = (word: number): boolean => word < (readsPrimitiveId ? firstLocationWord : VertexWord.PrimitiveId);
  return renumberOutputs(producer, (word) => (isBuiltIn(word) ? word : packed.get(word)));
}

/** Slots are packed, and keep their order so that an index still finds them. */
function packSlots(producer: Stage, consumer: Stage): boolean {
  const [vertex, patch] = [new Set<number>(), new Set<number>()];
  for (const stage of producer.name === "tessellation-control" ? [producer, consumer] : [consumer])
    for (const read of findReads(stage).filter(({ isOutput }) => isOutput === (stage === producer)))
      for (const word of wordsOf(read).flatMap((each) => reachOf(read, each)))
        (read.isPatch ? patch : vertex).add(word);
  let drops = renumberOutputs(producer, (word) => (vertex.has(word) ? word : undefined));
  const [vertexSlots, patchSlots] = [vertex, patch].map((words) => new Set([...words].map(slotOf)));
  for (const row of producer.find(isHullWrite)) {
    const write = hullWriteOf(producer, row);
    const reach = reachOf(write, write.word);
    if (write.isPatch && write.word < firstLocationWord) continue;
    if (reach.some((word) => (write.isPatch ? patch : vertex).has(word))) {
      for (const word of reach) (write.isPatch ? patchSlots : vertexSlots)!.add(slotOf(word));
      continue;
    }
    producer.func.remove(row);
    drops = true;
  }
  const inOrder = (slots: Set<number>): number[] => [...slots].sort((a, b) => a - b);
  producer.passed = { vertex: inOrder(vertexSlots!), patch: inOrder(patchSlots!) };
  return drops;
}

/** `stages` are connected, and in order. */
export function link(stages: readonly Stage[]): void {
  const producers = stages.filter(({ next, graphics }) => next && !graphics.modes.capturesOutputs);
  for (const stage of producers) if (stage.name !== "tessellation-control") passConstants(stage, stage.next!);
  for (const stage of producers.reverse()) {
    const pack = stage.next!.name === "fragment" ? packForFragment : packSlots;
    if (pack(stage, stage.next!)) stage.run(deadCode, cleanControlFlow, deadCode);
  }
}
