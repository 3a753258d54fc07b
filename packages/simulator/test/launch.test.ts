import { writeZebin } from "@spv2gen/binary";
import type { PayloadArgument } from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { type Argument, type Launch, loadProgram } from "../src/index.ts";
import { type Setup, programOf, run } from "./assembly.ts";

const dispatches = (metadata: Setup["metadata"], launch: Partial<Launch>) =>
  loadProgram(programOf("", { metadata })).dispatches({ global: [16], arguments: [], ...launch });
const words = (bytes: Uint8Array) => [...new Uint32Array(bytes.slice().buffer)];

describe("local ids", () => {
  const metadata = { localIdBytes: 192, secondEntryOffset: 130, walkOrder: [0, 1, 2] } as const;

  // The driver's own answers, as `neo-load` prints them.
  test.each([
    [[64, 1, 1], 192, true, 0],
    [[8, 2, 3], 192, true, 0],
    [[5, 3, 2], 192, true, undefined],
    [[3, 4, 1], 192, true, undefined],
    [[3, 4, 1], 192, false, 4],
    [[4, 3, 1], 128, true, 1],
    [[24, 1, 1], 64, true, 4],
    [[4, 2, 1], 64, true, undefined],
  ])("%j with %i bytes, ordered %s", (local, localIdBytes, ordered, walk) => {
    const [dispatch] = dispatches(
      { ...metadata, localIdBytes, walkOrder: ordered ? metadata.walkOrder : undefined },
      { global: local, local },
    );
    expect(dispatch).toMatchObject({
      hardwareLocalIds: walk !== undefined,
      walkOrder: walk ?? 0,
      entryOffset: walk === undefined ? 0 : 128,
    });
  });

  test("the driver's table has a register for each thread and dimension", () => {
    const [{ indirectData, threads, lastThreadMask }] = dispatches(metadata, { global: [5, 3, 2], local: [5, 3, 2] });
    const ids = new Uint16Array(indirectData.buffer);
    expect([threads, lastThreadMask, ids.length]).toEqual([2, 0x3fff, 6 * 32]);
    // Work-item 23 is lane 7 of the second thread.
    expect([3, 4, 5].map((row) => ids[32 * row + 7])).toEqual([3, 1, 1]);
  });

  test("the driver's own ids are in linear order, whatever order is asked for", () => {
    const launch = { global: [5, 3, 2], local: [5, 3, 2] };
    const [[asked], [usual]] = [[0, 2, 1], metadata.walkOrder].map((walkOrder) =>
      dispatches({ ...metadata, walkOrder }, launch),
    );
    expect(asked.indirectData).toEqual(usual.indirectData);
  });

  test("hardware puts its ids before the inline data, and the group's id in r0", () => {
    const payload: PayloadArgument[] = [{ kind: "global_id_offset", offset: 0, size: 12 }];
    const { read } = run("", {
      global: [4, 8],
      local: [2, 4],
      offset: [7, 9],
      metadata: { localIdBytes: 128, payload },
    });
    expect([read(Uint16Array, 1, 4), read(Uint16Array, 2, 4), read(Int32Array, 3, 3)]).toEqual([
      [0, 1, 0, 1],
      [0, 0, 1, 1],
      [7, 9, 0],
    ]);
    expect([1, 6, 7].map((word) => read(Int32Array, 0, 8, 2)[word])).toEqual([0, 1, 0]);
  });
});

test("smaller groups at the edges are launched apart", () => {
  const payload = (["local_size", "enqueued_local_size", "group_count"] as const).map((kind, index) => ({
    kind,
    offset: 8 * index,
    size: 8,
  }));
  const all = dispatches({ payload }, { global: [10, 5], local: [4, 2] });
  expect(
    all.map(({ firstGroup, inlineData }) => [...firstGroup.slice(0, 2), ...words(inlineData).slice(0, 6)]),
  ).toEqual([
    [0, 0, 4, 2, 4, 2, 3, 3],
    [2, 0, 2, 2, 4, 2, 3, 3],
    [0, 2, 4, 1, 4, 2, 3, 3],
    [2, 2, 2, 1, 4, 2, 3, 3],
  ]);
});

describe("arguments", () => {
  const payload: PayloadArgument[] = [
    { kind: "local", index: 0, offset: 0, size: 4, alignment: 4 },
    { kind: "local", index: 1, offset: 4, size: 4, alignment: 16 },
    { kind: "value", index: 2, offset: 36, size: 4, sourceOffset: 4 },
  ];
  const argumentInfo = [8, 8, 8].map((size) => ({ typeName: "type", size, addressQualifier: "__private" }));
  const given: Argument[] = [
    { kind: "local", size: 20 },
    { kind: "local", size: 4 },
    { kind: "value", data: Int32Array.of(5, 6) },
  ];

  test("are split between inline data and memory", () => {
    const [{ inlineData, indirectData }] = dispatches({ payload, localMemoryBytes: 64 }, { arguments: given });
    expect([words(inlineData).slice(0, 2), words(indirectData).slice(0, 2)]).toEqual([
      [0, 32],
      [0, 6],
    ]);
  });

  test.each<[string, Partial<Launch>]>([
    ["takes 3 arguments, and 2 were given", { arguments: given.slice(1) }],
    ["argument 0 must be local memory, not a value", { arguments: given.with(0, given[2]) }],
    [
      "argument 2 has 4 bytes, and the kernel takes 8",
      { arguments: given.with(2, { kind: "value", data: Int32Array.of(1) }) },
    ],
    ["bytes of local memory", { arguments: given.with(1, { kind: "local", size: 1 << 20 }) }],
    ["limit of 1024 work-items", { global: [2048], local: [2048] }],
    ["global size must be", { global: [0] }],
    ["more dimensions than the global size", { local: [2, 2] }],
    ["there is no kernel named other; the kernels are test", { kernel: "other" }],
  ])("refused: %s", (message, launch) => {
    expect(() => dispatches({ payload, argumentInfo }, { arguments: given, ...launch })).toThrow(message);
  });
});

test("a required group size is the default, and the only one", () => {
  const metadata = { requiredGroupSize: [4, 2, 1] } as const;
  expect(dispatches(metadata, { global: [16, 2] })[0].size).toEqual([4, 2, 1]);
  expect(() => dispatches(metadata, { global: [16, 2], local: [8, 1] })).toThrow("requires the local size 4,2,1");
});

test("a zebin runs as its program does, and a launch past all budget is refused at once", () => {
  const loaded = loadProgram(writeZebin(programOf("")));
  expect(loaded.run({ global: [64], arguments: [] }).statistics.instructions).toBe(4 * 3);
  expect(() => loaded.run({ global: [2 ** 31, 2 ** 31], arguments: [] })).toThrow("more threads than its budget");
});
