import { readZebin } from "@spv2gen/binary/read";
import { type Argument, type MediaUnits, recordMedia } from "@spv2gen/simulator";
import { describe, expect, test } from "vitest";
import { compiled, configurations, kernelText, loaded, output } from "./ir-kernel.ts";

const device = "skl";
const parameters = {
  "%a": "image2d_t",
  "%b": "image2d_t",
  "%c": "image2d_t",
  "%s": "sampler_t",
  "%t": "sampler_t",
  "%out": "int*",
};
const image: Argument = {
  kind: "image",
  type: "image_2d",
  size: [4, 4],
  order: "r",
  channelType: "unorm_int8",
  data: new Uint8Array(16),
};
const sampler: Argument = { kind: "sampler", addressing: "clamp_edge", filter: "nearest", normalized: true };

const kernel = (body: string) =>
  `@shared = internal addrspace(3) global [64 x i8] undef, align 4\n${kernelText(parameters, body)}`;

function run(text: string, items: number, media: MediaUnits | undefined, options = {}) {
  const out = new Uint32Array(4 * items);
  const given = [image, image, image, sampler, sampler, { kind: "buffer", data: out } as const];
  loaded(text, { device, ...options }).run({ global: [items], local: [items], arguments: given, media });
  return out;
}

const barrier =
  "call void @GenISA_memoryfence.Workgroup_Acquire_Release_Local()\ncall void @GenISA_threadgroupbarrier()";
const erodeInOneLane = kernel(`
    %isChosen = icmp eq i32 %id, 1
    %u = uitofp i32 %id to float
    %late = getelementptr i8, ptr addrspace(3) @shared, i64 32
    br i1 %isChosen, label %inside, label %after
  inside:
    call void @GenISA_vaErode.Plane(i64 %c, i64 %t, float %u, float 0.5, ptr addrspace(3) %late)
    br label %after
  after:
    ${barrier}
    %step = shl i32 %id, 4
    %part = getelementptr i8, ptr addrspace(3) %late, i32 %step
    %reply = load <4 x i32>, ptr addrspace(3) %part, align 4
    ${output("<4 x i32> %reply")}`);

const refineOneOfTwo = kernel(`
  %isFirst = icmp ult i32 %id, 16
  %source = select i1 %isFirst, i64 %a, i64 %b
  %zeros = call <4 x i32> @GenISA_createMessagePhases()
  %payload = call <4 x i32> @GenISA_setMessagePhaseXV(<4 x i32> %zeros, i32 7, i32 7, i32 %id)
  %reply = call <4 x i32> @GenISA_vmeSendFBR.Plane(i64 %source, <4 x i32> %payload)
  %last = call i32 @GenISA_getMessagePhaseXV(<4 x i32> %reply, i32 6, i32 7)
  ${output("i32 %last")}`);

describe.each(configurations)("with %o", (options) => {
  test("video analytics takes one lane's operands, and writes its whole reply where it is told", () => {
    const { messages, media } = recordMedia(1);
    const out = run(erodeInOneLane, 2, media, options);
    expect(messages.map(({ descriptor }) => descriptor)).toEqual([0x41eb102]);
    expect([...new Float32Array(messages[0]!.payload.buffer, 40, 2)]).toEqual([1, 0.5]);
    expect(new Uint8Array(out.buffer)).toEqual(media(messages[0]!));
  });

  test("each subgroup sends its own payload about the image that it chooses", () => {
    const { messages, media } = recordMedia(2);
    const out = run(refineOneOfTwo, 32, media, options);
    expect(messages.map(({ descriptor, payload }) => [descriptor, payload[252]])).toEqual([
      [0x10786000, 0],
      [0x10786001, 16],
    ]);
    expect([out[4], out[124]]).toEqual(
      messages.slice().map((message) => new Uint32Array(media(message).buffer).at(-1)),
    );
  });
});

test("the driver is told which images the motion estimator reads", () => {
  const { payload } = readZebin(compiled(refineOneOfTwo, { device })).kernels[0]!;
  expect(payload.flatMap((row) => (row.kind === "image" ? [row.imageType] : []))).toEqual([
    "image_2d_media",
    "image_2d_media",
    "image_2d",
  ]);
});

test("a message faults by name without an answer of the right size", () => {
  expect(() => run(erodeInOneLane, 2, undefined)).toThrow("video analytics cannot be simulated");
  expect(() => run(refineOneOfTwo, 16, () => new Uint8Array(1))).toThrow(
    "the reply to motion estimation has 1 bytes, and needs 224",
  );
});

test("other devices refuse the messages by name", () => {
  expect(() => compiled(erodeInOneLane, { device: "tgllp" })).toThrow(
    /GenISA_vaErode .* tgllp, which has no video analytics/,
  );
  expect(() => compiled(refineOneOfTwo, { device: "dg2" })).toThrow(
    /GenISA_vmeSendFBR .* which has no motion estimator/,
  );
});

test.each([
  ["i32 @GenISA_getMessagePhaseX(i32 %id, i32 2, i32 0)", "the phase must be a constant below 2"],
  ["i32 @GenISA_getMessagePhaseX(i32 %id, i32 0, i32 %id)", "the element must be a constant below 8"],
  ["i32 @GenISA_setMessagePhaseX(i32 %id, i32 0, i32 4, i64 0)", "the element must be a constant below 4"],
  ["i32 @GenISA_setMessagePhaseX(i32 %id, i32 0, i32 0, i1 true)", "an element of a phase must be a number"],
  ["i32 @GenISA_getMessagePhase(float 1.0, i32 0)", "a block of phases must be i32"],
  ["i32 @GenISA_vmeSendIME.Plane(i64 %a, i32 %id)", "an integer search takes 3 to 5 elements"],
])("%s is refused", (call, message) => {
  expect(() => compiled(kernel(`%x = call ${call}\n${output("i32 %x")}`), { device })).toThrow(message);
});

test("video analytics cannot write to a buffer", () => {
  const text = kernel("call void @GenISA_vaMinMax.Plane(i64 %a, float 0.0, float 0.0, ptr addrspace(1) %out)");
  expect(() => compiled(text, { device })).toThrow("can only write to local memory");
});
