/** LSC loads and stores by address, and fences. */
import {
  Builder,
  Fence,
  Flag,
  type Func,
  Op,
  Type,
  type Value,
  bitsOf,
  integerType,
  noValue,
  vectorType,
} from "@spv2gen/ir";
import { alignUp, listOf } from "@spv2gen/stage";
import type { Word } from "../../term-builder.ts";
import { type Assembly, type Channels, type Place, isNull } from "./assembly.ts";
import type { ByLane } from "./registers.ts";
import type { Statement } from "./syntax.ts";

interface Message {
  readonly isStore: boolean;
  readonly data: Place;
  /** An element in memory, and in registers. */
  readonly stored: Type;
  readonly held: Type;
  readonly count: number;
  readonly flags: Flag;
  readonly addressOf: (channels: Channels) => Value;
}

/** Its parameters are a condition, an address, and for a store the value. */
function writeGuardedAccess(func: Func, pointer: Type, type: Type, isStore: boolean, flags: Flag): void {
  func.inlining = "always";
  const [condition, address] = [func.addParameter(Type.I1), func.addParameter(pointer)];
  const [entry, taken, skipped] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new Builder(func);
  const alignment = bitsOf(type) / 8;
  builder.atEndOf(entry).branch(condition, taken, skipped);
  builder.atEndOf(taken);
  if (isStore) builder.store(func.addParameter(type), address, alignment, flags);
  else func.returnType = type;
  builder.ret(isStore ? noValue : builder.load(type, address, alignment, flags));
  builder.atEndOf(skipped).ret(isStore ? noValue : func.undef(type));
}

/** Loads or stores some elements in each lane for which the condition holds. `offsets` are their places in the data. */
function access(
  assembly: Assembly,
  message: Message,
  address: Value,
  offsets: readonly ByLane<number>[],
  condition: Word | undefined,
  kept?: Word,
): void {
  const { builder } = assembly;
  const { isStore, data, stored, held, flags } = message;
  const type = vectorType(stored, offsets.length);
  const pointer = builder.func.type(address);
  const values = isStore
    ? [builder.vector(offsets.map((each) => assembly.readAt(data, each, held).resize(stored, false).value))]
    : [];
  let loaded: Value;
  if (condition !== undefined) {
    const name = ["assembly", isStore ? "store" : "load", pointer, type, flags].join(".");
    const helper = assembly.translator.unit.linker.helperIndex(name, (func) =>
      writeGuardedAccess(func, pointer, type, isStore, flags),
    );
    loaded = builder.emitList(Op.Call, isStore ? Type.Void : type, [condition.value, address, ...values], helper);
  } else if (isStore) loaded = builder.store(values[0]!, address, bitsOf(stored) / 8, flags);
  else loaded = builder.load(type, address, bitsOf(stored) / 8, flags);
  if (isStore) return;
  offsets.forEach((each, index) => {
    const word = builder.term(builder.extract(loaded, index)).resize(held, false);
    const isUniform = each.every((offset) => offset === each[0]);
    assembly.writeAt(data, each, kept?.select(word, assembly.readAt(data, each, held)) ?? word, isUniform);
  });
}

const both = (a: Word | undefined, b: Word | undefined): Word | undefined => (a && b ? a.and(b) : (a ?? b));

const hasWork = ({ gatherer }: Assembly, offsets: ByLane<number>): Word | undefined =>
  offsets.includes(undefined) ? gatherer.isAmong(offsets.map((offset) => offset !== undefined)) : undefined;

/** Each channel has an address, and each element of its vector starts a register. */
function scatter(assembly: Assembly, statement: Statement, message: Message): void {
  const bytes = bitsOf(message.held) / 8;
  const pitch = alignUp(statement.size * bytes, assembly.registerBytes);
  const turns = assembly.turnsOf(statement).map((channels) => ({ channels, address: message.addressOf(channels) }));
  for (const { channels, address } of turns) {
    const predicate = assembly.predicateOf(statement, channels);
    const isOneLane = message.isStore && statement.size === 1 && !statement.ignoresMask;
    const runs = isOneLane ? assembly.gatherer.laneId.eq(statement.firstChannel) : hasWork(assembly, channels);
    const offsets = listOf(message.count, (element) =>
      channels.map((channel) => (channel === undefined ? undefined : element * pitch + channel * bytes)),
    );
    access(assembly, message, address, offsets, both(runs, predicate), predicate);
  }
}

/** The most elements of a block that every lane accesses alike, so that it does not matter which lanes are active. */
const longestSharedBlock = 8;

/** One address, and elements that follow each other in memory and in registers. */
function transferBlock(assembly: Assembly, statement: Statement, message: Message): void {
  const { builder, lanes } = assembly;
  const { count } = message;
  const bytes = bitsOf(message.held) / 8;
  if (statement.size !== 1) assembly.refuse("invalid", "a transposed message has one channel");
  const [channels] = assembly.turnsOf(statement);
  const address = message.addressOf(channels!);
  const predicate = assembly.predicateOf(statement, channels!);
  if (count <= longestSharedBlock) {
    const offsets = listOf(count, (element) => assembly.eachLane(() => element * bytes));
    return access(assembly, message, address, offsets, predicate, predicate);
  }
  const own = builder.binary(
    Op.GetElementPtr,
    address,
    assembly.gatherer.laneId.mul(bytes).resize(Type.I64, false).value,
  );
  for (let first = 0; first < count; first += lanes) {
    const offsets = assembly.eachLane((lane) => (first + lane < count ? (first + lane) * bytes : undefined));
    access(
      assembly,
      message,
      builder.offset(own, first * bytes),
      [offsets],
      both(hasWork(assembly, offsets), predicate),
      predicate,
    );
  }
}

function addressReader(assembly: Assembly, text: string, pointer: Type): Message["addressOf"] {
  const [, scale = "1", name, offset = "0", bits] =
    /^flat\[(?:(\w+)\*)?([%$]?\w+(?:\.\w+|\([^)]*\))?)([+-].+)?\]:a(16|32|64)$/.exec(text) ??
    assembly.refuse("unsupported", `the address ${text} is not supported; only flat ones are`);
  const place = assembly.place(name!);
  const bytes = Number(bits) / 8;
  return (channels) => {
    const offsets = channels.map((channel) => (channel === undefined ? undefined : channel * bytes));
    const base = assembly
      .readAt(place, offsets, integerType(8 * bytes))
      .resize(bytes === 8 ? Type.I64 : Type.I32, false);
    const address = base.mul(assembly.integer(scale)).add(assembly.integer(offset));
    return address.resize(Type.I64, false).cast(Op.IntToPtr, pointer).value;
  };
}

export function runAccess(assembly: Assembly, statement: Statement): void {
  const isStore = statement.name === "lsc_store";
  const operands = assembly.operandsOf(statement, 2);
  const [dataText, addressText] = isStore ? operands.toReversed() : operands;
  const [unit, firstCache] = statement.suffixes;
  if (unit !== "ugm" && unit !== "ugml" && unit !== "slm")
    assembly.refuse("unsupported", "only the units ugm, ugml and slm are supported");
  const [, name, bits, widened, count = "1", transposed] =
    /^(.+):[du](8|16|32|64)([uc]32)?(?:x(1|2|3|4|8|16|32|64))?(t)?$/.exec(dataText!) ??
    assembly.refuse("unsupported", `the data ${dataText} is not supported`);
  const addressOf = addressReader(assembly, addressText!, unit === "slm" ? Type.LocalPointer : Type.GlobalPointer);
  // A load to nowhere is a prefetch, which may be left out.
  if (!isStore && isNull(name!)) return;
  const stored = integerType(Number(bits));
  const flags = assembly.hasSideEffects || firstCache === "uc" ? Flag.Volatile : Flag.None;
  const message = {
    isStore,
    data: assembly.place(name!),
    stored,
    held: widened ? Type.I32 : stored,
    count: Number(count),
    flags,
    addressOf,
  };
  (transposed ? transferBlock : scatter)(assembly, statement, message);
}

/** Keeps the compiler from moving accesses across, and makes no code. */
export function orderAccesses({ builder }: Assembly): void {
  builder.nullary(Op.MemoryFence, Type.Void, Fence.Subgroup | Fence.Acquire | Fence.Release);
}

export function runFence(assembly: Assembly, { name, suffixes }: Statement): void {
  const [unit = "", , scope = ""] =
    name === "lsc_fence" ? suffixes : name === "fence_local" ? ["slm", "", "group"] : ["ugm", "", "gpu"];
  const space = [Fence.Global, Fence.Global, Fence.Local, Fence.Image][["ugm", "ugml", "slm", "tgm"].indexOf(unit)];
  if (space === undefined || !/^(?:group|local|tile|gpus?|sys(?:tem|rel|acq))$/.test(scope))
    assembly.refuse("invalid", "a fence names its unit, operation and scope");
  const reach = scope === "group" ? Fence.Workgroup : scope.startsWith("sys") ? Fence.System : Fence.Device;
  assembly.builder.nullary(Op.MemoryFence, Type.Void, space | reach | Fence.Acquire | Fence.Release);
}
