/**
 * Small kernels for the tests, written nearly as `iga64` prints them. A region may be left out, a send takes its two
 * descriptors and src1's length as numbers, and unless `waits` is "explicit" every instruction waits for all before it.
 */
import * as machine from "@spv2gen/machine";
import { Condition, DataType, Instruction, InstructionOption, Opcode, Pipe, TokenUse } from "@spv2gen/machine";
import { type Argument, type Launch, loadProgram } from "../src/index.ts";

export const device = machine.findDevice("bmg");

const named = (members: object, name: string): number =>
  Object.entries(members).find(([key, value]) => key.toLowerCase() === name && typeof value === "number")?.[1] ??
  Number(name);
const conditions = {
  eq: Condition.Equal,
  ne: Condition.NotEqual,
  gt: Condition.Greater,
  ge: Condition.GreaterOrEqual,
  lt: Condition.Less,
  le: Condition.LessOrEqual,
  ov: Condition.Overflow,
  un: Condition.Unordered,
  eo: Condition.EarlyOut,
};
const files = { null: 0, a: 0x10, acc: 0x20, f: 0x30, ce: 0x40, msg: 0x50, sr: 0x70, cr: 0x80, n: 0x90, s: 0xe0 };
const pipes = { A: Pipe.All, I: Pipe.Integer, F: Pipe.Float, L: Pipe.Long, M: Pipe.Math, S: Pipe.Scalar };

function operandOf(text: string, instruction: Instruction, slot: number) {
  const [, sign, absolute, body, shape, typeName = "ub"] = /^([-~]?)(\(abs\))?(.*?)(?:<(.*)>)?(?::(\w+))?$/.exec(text)!;
  const type = named(DataType, typeName);
  if (/^[\d.]/.test(body)) {
    const value = Number(body) * (sign ? -1 : 1);
    const bits = type === DataType.F ? new Int32Array(Float32Array.of(value).buffer)[0] : value | 0;
    instruction[slot === 3 ? "immediateHigh" : "immediate"] = type === DataType.W ? bits & 0xffff : bits;
    return machine.immediate(type);
  }
  const strides = shape?.split(/[;,]/).map(Number) ?? (slot === 0 ? [1] : [Number(instruction.lanes > 1), 1, 0]);
  const region =
    slot === 0
      ? machine.destinationRegion(strides[0])
      : strides.length === 2
        ? machine.region(machine.perRowAddress, 1, 0)
        : machine.region(strides[0], strides[1], strides[2]);
  const [, file, number = 0, macro, element = 0] = /^([a-z]+|r\[a0)(\d+)?(?:\.(mme)?(\d+))?\]?$/.exec(body)!;
  const byte = macro
    ? Number(element)
    : machine.isMathMacro(instruction)
      ? machine.noMacroRegister
      : Number(element) * machine.typeSize(type);
  const operand =
    file === "r[a0"
      ? machine.indirect(Number(element), 0, type, region)
      : file === "r"
        ? machine.general(Number(number), byte, type, region)
        : machine.architecture(files[file] + Number(number), byte, type, region);
  return machine.withModifier(
    operand,
    (sign ? machine.Modifier.Negate : 0) | (absolute ? machine.Modifier.Absolute : 0),
  );
}

function instructionOf(line: string, labels: Map<string, number>, target: machine.Device) {
  const instruction = new Instruction();
  const [
    ,
    noMask,
    invert,
    flag,
    combine,
    mnemonic,
    sub = "",
    lanes = 1,
    firstLane = 0,
    condition,
    conditionFlag,
    saturate,
    rest,
    waits = "",
  ] =
    /^(\(W\) )?(?:\((~?)f(\d)(?:\.(a\w+))?\) )?(\w+)(?:\.(\w+))?(?: \((\d+)(?:\|M(\d+))?\))?(?: \((\w\w)\)f(\d))?( \(sat\))?([^{]*)(?:\{(.*)\})?$/.exec(
      line,
    )!;
  instruction.opcode = named(Opcode, mnemonic);
  instruction.lanes = Number(lanes);
  instruction.firstLane = Number(firstLane);
  instruction.flag = 2 * Number(flag ?? conditionFlag ?? 0);
  instruction.predicate = flag ? named(machine.Predicate, combine ?? "lane") : machine.Predicate.None;
  instruction.condition = conditions[condition] ?? Condition.None;
  const options = {
    NoMask: noMask,
    InvertPredicate: invert,
    Saturate: saturate,
    BranchControl: sub === "b",
    EndOfThread: waits.includes("EOT"),
    AccumulatorWrite: waits.includes("AccWrEn"),
  };
  for (const [name, isSet] of Object.entries(options)) if (isSet) instruction.options |= InstructionOption[name];
  const subfunctions = { math: machine.MathFunction, sync: machine.SyncFunction, send: machine.SharedFunction };
  instruction.subfunction = sub === "b" ? 0 : named(subfunctions[mnemonic] ?? {}, sub);

  const words = rest.trim().split(/ +/).filter(Boolean);
  [instruction.jip = 0, instruction.uip = 0] = words
    .filter((word) => labels.has(word))
    .map((word) => labels.get(word)!);
  const operands = words.filter((word) => !labels.has(word));
  if (instruction.opcode === Opcode.Send) {
    [instruction.descriptor, instruction.extendedDescriptor = 0, instruction.src1Length = 0] = operands
      .splice(3)
      .map(Number);
    if (waits.includes("described")) instruction.options |= InstructionOption.DescriptorInRegister;
    if (waits.includes("a0")) instruction.options |= InstructionOption.ExtendedDescriptorInRegister;
  }
  const first = Number(!machine.hasTrait(instruction.opcode, machine.OpcodeTrait.Destination));
  operands.forEach(
    (text, index) =>
      (instruction[["dst", "src0", "src1", "src2"][first + index]] = operandOf(text, instruction, first + index)),
  );

  if (target.hasSoftwareScoreboard && machine.isOutOfOrder(instruction, target) && !waits.includes("untracked"))
    instruction.tokenUse = TokenUse.Set;
  const [, pipe, distance = 0] = /(\w?)@(\d)/.exec(waits) ?? [];
  const [, token, use] = /\$(\d+)(?:\.(\w+))?/.exec(waits) ?? [];
  Object.assign(instruction, {
    distance: Number(distance),
    pipe: pipes[pipe] ?? Pipe.Inferred,
    token: Number(token ?? 0),
  });
  if (use) instruction.tokenUse = use === "dst" ? TokenUse.WaitForDestination : TokenUse.WaitForSources;
  return instruction;
}

export function assembleText(text: string, waits?: "explicit", target = device) {
  const all = target.inOrderPipes > 1 ? "A@1" : target.hasSoftwareScoreboard ? "@1" : "";
  const drain = all ? [`(W) sync.allwrite {${all}}`] : [];
  const last = target.registerBytes > 32 ? 127 : 126;
  const ending = [
    ...drain,
    `(W) mov (${target.registerBytes / 4}) r${last}:ud r0:ud`,
    `(W) send.${target.endOfThreadUnit} null r${last} null ${machine.endOfThreadDescriptor} {EOT,${all}}`,
  ];
  const labels = new Map<string, number>();
  const lines: string[] = [];
  for (const line of text
    .split(/\n|; /)
    .map((part) => part.trim())
    .filter(Boolean)) {
    if (line.endsWith(":")) labels.set(line.slice(0, -1), lines.length);
    else lines.push(line, ...(waits ? [] : drain));
  }
  return machine.assemble(
    [...lines, ...ending].map((line) => instructionOf(line, labels, target)),
    target,
  );
}

export interface Setup extends Partial<Launch> {
  /** bmg by default. */
  readonly device?: string;
  readonly waits?: "explicit";
  /** What general registers hold at the start, by number. */
  readonly registers?: Record<number, ArrayBufferView>;
  readonly buffers?: readonly ArrayBufferView[];
  readonly metadata?: Partial<machine.Kernel>;
  readonly data?: Partial<machine.Program>;
}

const deviceOf = (setup: Setup) => machine.findDevice(setup.device ?? device.name);

export function programOf(text: string, setup: Setup = {}): machine.Program {
  const { waits, buffers = [], metadata, data } = setup;
  const target = deviceOf(setup);
  const payload = buffers.map(
    (_, index) =>
      ({ kind: "buffer", index, offset: 8 * index, size: 8, space: "global", access: "readwrite" }) as const,
  );
  const kernel = {
    name: "test",
    code: assembleText(text, waits, target).code,
    simdWidth: 16,
    registerCount: 128,
    inlineDataBytes: target.inlineDataBytes,
    payload,
    ...metadata,
  };
  return { ipVersion: target.ipVersion, productFamily: target.productFamily, kernels: [kernel], ...data };
}

/** Runs one thread of 16 lanes, unless told otherwise. The buffers' addresses arrive in r1, or where hardware loads them, r2. */
export function run(text: string, setup: Setup = {}) {
  const { registers = {}, buffers = [] } = setup;
  const { registerBytes } = deviceOf(setup);
  const threads: Uint8Array[] = [];
  const result = loadProgram(programOf(text, setup)).run({
    global: [16],
    arguments: buffers.map((data): Argument => ({ kind: "buffer", data })),
    ...setup,
    trace(step) {
      if (!threads[step.thread])
        for (const [number, { buffer }] of Object.entries(registers))
          step.registers.set(new Uint8Array(buffer), registerBytes * Number(number));
      threads[step.thread] = step.registers.slice();
    },
  });
  const read = (View, number: number, count: number, thread = 0) => [
    ...new View(threads[thread].buffer, registerBytes * number, count),
  ];
  return { ...result, read };
}

/** `send` with the lengths that an untyped message needs. */
export function lsc(
  unit: string,
  lanes: number,
  dst: string,
  address: string,
  data: string,
  descriptor: number,
  extended = 0,
) {
  const complete = machine.withLscLengths(device, descriptor, lanes, dst !== "null");
  return `send.${unit} (${lanes}) ${dst} ${address} ${data} ${complete} ${extended} ${machine.lscSrc1Length(device, descriptor, lanes)}`;
}

export const laneNumbers = Int32Array.from({ length: 16 }, (_, lane) => lane);
export const poisonWord = 0xdeadbeef | 0;
