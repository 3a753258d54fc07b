/** The fixed function and the graphics messages, under small stages that are written by hand. */
import { writeZebin } from "@spv2gen/binary";
import * as machine from "@spv2gen/machine";
import { describe, expect, test } from "vitest";
import { type Draw, loadProgram, newTarget } from "../src/index.ts";
import { assembleText, lsc } from "./assembly.ts";

const noResources = { resources: [], bindingTable: [], samplerTable: [], pushed: [] };
const repeat = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("; ");
const source = (location) => ({ location, components: ["source", "source", "source", "source"] });

function stages(name: string) {
  const device = machine.findDevice(name);
  const [width] = device.simdWidths;
  const kernel = (shader, text) => ({
    name: `${shader.stage}.main`,
    code: assembleText(text, undefined, device).code,
    simdWidth: width,
    registerCount: 128,
    payload: [],
    shader: { ...noResources, ...shader },
  });
  const write = (handles, data, slot, options = "") => {
    const message = {
      operation: machine.UrbOperation.Write,
      slotOffset: slot,
      hasLaneOffsets: false,
      hasChannelMasks: false,
    };
    const descriptors = device.hasLscUrb
      ? `${machine.lscUrbDescriptor(true, 4)} ${machine.lscExtendedDescriptor(machine.AddressModel.Flat, 0, 16 * slot)}`
      : `${machine.urbDescriptor(message, 4)} 0`;
    return `send.urb (${width}) null r${handles} r${data} ${descriptors} 4 {${options}}`;
  };
  /** Attribute 0 is the position, and attribute 1 goes to slot 2. */
  const vertex = (output = {}, slot = 2) =>
    kernel(
      {
        stage: "vertex",
        dispatchStart: 2,
        vertex: { elements: [source(0), source(1)] },
        output: { slots: ["header", "position", 0], ...output },
      },
      `${write(1, 2, 1)}; ${repeat(4, (at) => `mov (${width}) r${120 + at}:ud r${6 + at}:ud`)}
      mov (${width}) r127:ud r1:ud; ${write(127, 120, slot, "EOT")}`,
    );
  /** Writes that slot as its colour. */
  const fragment = (flat = false, state = {}, before = "", predicate = "") => {
    const pixel = { attributes: [{ varying: 0, flat }], barycentrics: ["perspective-pixel"], ...state };
    const { registers, halves } = machine.pixelPayloadOf(device, width, pixel);
    const weights = halves[0].barycentrics["perspective-pixel"] / device.registerBytes;
    const setup = (byte) =>
      `r${registers + Math.floor(byte / device.registerBytes)}.${(byte % device.registerBytes) / 4}<0;1,0>:f`;
    const channel = (at) => {
      const { base, first, second } = machine.setupPlacesOf(device, at);
      return `mul (${width}) r20:f r${weights}:f ${setup(first)}; mul (${width}) r21:f r${weights + 1}:f ${setup(second)}
        add (${width}) r20:f r20:f r21:f; add (${width}) r${120 + at}:f r20:f ${setup(base)}`;
    };
    const message = { binding: 0, target: 0, lanes: width, firstLane: 0, last: true };
    const descriptor = machine.withLengths(machine.renderWriteDescriptor(message), 4, 0);
    return kernel(
      { stage: "fragment", dispatchStart: registers, pixel, bindingTable: [{ kind: "render-target", index: 0 }] },
      `${repeat(4, channel)}; ${before}; ${predicate}send.rendercache (${width}) null r120 null ${descriptor} 0 0 {EOT}`,
    );
  };
  const draw = (kernels, positions, colors, request: Partial<Draw> = {}) => {
    const { ipVersion, productFamily } = device;
    const { target = newTarget({ width: 4, height: 4 }, ["float"]) } = request;
    const attributes = [positions, colors].map((rows, location) => ({
      location,
      components: rows[0].length,
      data: Float32Array.from(rows.flat()),
    }));
    const loaded = loadProgram(writeZebin({ ipVersion, productFamily, kernels }));
    const result = loaded.draw({ vertexCount: positions.length, attributes, ...request, target });
    const red = [...target.colors[0].data].filter((_, at) => at % 4 === 0);
    return { ...result, red, picture: red.join("").match(/.{4}/g).join(" ") };
  };
  return { width, vertex, fragment, draw };
}

const square = [
  [-1, -1],
  [1, -1],
  [-1, 1],
  [1, 1],
];
const ones = [[1], [1], [1], [1]];
const strip = { topology: "triangle-strip" } as const;
const adding = { blend: { source: "one", destination: "one" } } as const;

describe.each(["skl", "tgllp", "dg2", "bmg", "ptl"])("on %s", (name) => {
  const { width, vertex, fragment, draw } = stages(name);

  test("attributes are interpolated with perspective", () => {
    const positions = square.map(([x, y]) => [x * (x + 2), y * (x + 2), 0, x + 2]);
    const { red } = draw([vertex(), fragment()], positions, [[0], [1], [0], [1]], strip);
    red.forEach((value, at) => {
      const part = ((at % 4) + 0.5) / 4;
      expect(value).toBeCloseTo(part / (3 - 2 * part), 5);
    });
  });

  test("lanes that are off in the write are discarded", () => {
    const kill = `cmp (${width}) (gt)f0 null:f r120:f 1.5:f`;
    const run = (kills) =>
      draw([vertex(), fragment(false, { kills }, kill, "(f0) ")], square, [[0], [4], [0], [4]], strip);
    expect(run(true).red.slice(0, 4)).toEqual([0, 0, 2.5, 3.5]);
    expect(() => run(false)).toThrow("discards none");
  });

  test("a write outside the vertex's entry faults", () => {
    expect(() => draw([vertex({}, 4), fragment()], square, ones, strip)).toThrow(
      /in no URB entry; vertex 0 of instance 0/,
    );
  });
});

describe("the rasteriser", () => {
  const { vertex, fragment, draw } = stages("bmg");
  const flat = [vertex(), fragment(true)];
  const numbered = [[1], [2], [3], [4]];

  test("covers a shared edge once, and takes flat values from the provoking vertex", () => {
    expect(draw(flat, square, numbered, { ...strip, ...adding }).picture).toBe("1112 1122 1222 2222");
    expect(draw(flat, square, numbered, { ...strip, provokingVertex: "last" }).picture).toBe("3334 3344 3444 4444");
  });

  test("culls by Vulkan's winding", () => {
    expect(draw(flat, square, ones, { ...strip, cull: "back" }).picture).toBe("0000 0000 0000 0000");
    expect(draw(flat, square, ones, { ...strip, cull: "back", frontFace: "clockwise" }).picture).toBe(
      "1111 1111 1111 1111",
    );
  });

  test("draws lines without their last pixel, and points", () => {
    const ends = [
      [-0.75, -0.75],
      [0.75, 0.75],
    ];
    expect(draw(flat, ends, ones, { topology: "line-list" }).picture).toBe("1000 0100 0010 0000");
    expect(draw(flat, ends.toReversed(), ones, { topology: "line-list" }).picture).toBe("0000 0100 0010 0001");
    expect(draw(flat, ends, numbered, { topology: "point-list" }).picture).toBe("1000 0000 0000 0002");
  });

  test("clips by depth, by distances, and behind the eye", () => {
    expect(
      draw(
        flat,
        square.map(([x, y]) => [x, y, y]),
        ones,
        strip,
      ).picture,
    ).toBe("0000 0000 1111 1111");
    const distances = square.map(([x, y]) => [1, x, y]);
    expect(draw([vertex({ clipMask: 6 }), flat[1]], square, distances, strip).picture).toBe("0000 0000 0011 0011");
    expect(
      draw(
        [vertex({ cullMask: 2 }), flat[1]],
        square,
        [
          [1, -1],
          [1, -1],
          [1, -1],
          [1, 1],
        ],
        strip,
      ).picture,
    ).toBe("0001 0011 0111 1111");
    // The third corner is past the horizon, so the triangle opens away from it.
    const behind = [
      [-0.5, 0, 0, 1],
      [0.5, 0, 0, 1],
      [0, 1, 0, -1],
    ];
    expect(draw(flat, behind, ones).picture).toBe("0000 0000 0110 1111");
  });

  test("tests depth and stencil, with or without a fragment shader", () => {
    const target = newTarget({ width: 4, height: 4 }, ["float"]);
    const depthTest = { compare: "less", write: true } as const;
    draw(
      [vertex()],
      square.map(([x, y]) => [x, y, (x + 1) / 2]),
      ones,
      { ...strip, target, depthTest },
    );
    expect([...target.depth.subarray(0, 4)]).toEqual([0.125, 0.375, 0.625, 0.875]);
    const stencilTest = { compare: "always", reference: 7, pass: "replace", depthFail: "invert" } as const;
    const middle = square.map(([x, y]) => [x, y, 0.5]);
    expect(draw(flat, middle, ones, { ...strip, target, depthTest, stencilTest }).picture).toBe("0011 0011 0011 0011");
    expect([...target.stencil.subarray(0, 4)]).toEqual([255, 255, 7, 7]);
  });

  test("covers each sample by itself", () => {
    const target = newTarget({ width: 1, height: 1, samples: 4 }, ["float"]);
    expect(
      draw(
        flat,
        square.map(([x, y]) => [Math.min(x, 0), y]),
        ones,
        { ...strip, target },
      ).picture,
    ).toBe("1010");
  });

  test("shades only the quads of the regions", () => {
    const regions = [{ x: 3, y: 0, width: 1, height: 1 }];
    expect(draw(flat, square, ones, { ...strip, regions }).picture).toBe("0011 0011 0000 0000");
  });

  test("runs a thread again whenever what it reads differs", () => {
    const target = newTarget({ width: 64, height: 64 }, ["float"]);
    const { red } = draw(
      [vertex(), fragment()],
      square,
      square.map(([x, y]) => [32 * x + 2048 * y]),
      { ...strip, target },
    );
    expect(red.map((value) => Math.round(value - red[0]))).toEqual(red.map((_, at) => at));
  });

  test("faults a store that the stage's state does not declare", () => {
    const descriptor = machine.lscDescriptor(
      machine.LscOperation.Store,
      machine.AddressModel.BindingTable,
      machine.AddressSize.A32,
      machine.DataSize.D32,
    );
    const store = `mov (16) r30:d 0:w; ${lsc("ugm", 16, "null", "r30", "r120", descriptor, 1 << 24)}`;
    const data = new Float32Array(1);
    const run = (hasSideEffects) => {
      const { shader, ...kernel } = fragment(true, { hasSideEffects }, store);
      const resources = [{ kind: "storage-buffer", name: "", set: 0, binding: 0, count: 1 }];
      const bindingTable = [...shader.bindingTable, { kind: "descriptor", resource: 0, element: 0 }];
      const descriptors = [{ set: 0, binding: 0, kind: "buffer", data }] as const;
      draw([vertex(), { ...kernel, shader: { ...shader, resources, bindingTable } }], square, ones, {
        descriptors,
        regions: hasSideEffects ? [] : undefined,
      });
    };
    expect(() => run(false)).toThrow("has no side effects");
    run(true);
    expect(data[0]).toBe(1);
  });

  test.each([
    [{ topology: "patch-list" }, "draws patches if"],
    [{ vertexCount: 2 ** 23 }, "vertices in one simulated draw"],
    [{ attributes: [] }, "no attribute is given"],
    [
      { target: { width: 2, height: 2, colors: [{ format: "rgba8", data: new Uint8Array(3) }] } },
      "must have 16 values",
    ],
  ])("refuses %j", (request, message) => {
    expect(() => draw(flat, square, ones, request)).toThrow(message);
  });
});
