import {
  AddressSpace,
  Builder,
  Flag,
  type Func,
  type Module,
  Op,
  Type,
  type Value,
  bitsOf,
  constantBits,
  isPointer,
  lengthOf,
} from "@spv2gen/ir";
import { prune } from "../flow/prune.ts";
import type { Pass } from "../pass.ts";
import { AllocaUses, Usage, allocasOf, pointerIndexOf, variableOffset } from "./alloca-uses.ts";

const unwritten = -1;
const tablePrefix = "spv2gen.table.";

/** Adds a store to what is known of an alloca's bytes. False unless it is of constants, and agrees with the others. */
function record(func: Func, store: Value, offset: number, bytes: Int16Array): boolean {
  const stored = func.arg(store, 0);
  const type = func.type(stored);
  const size = bitsOf(type) / 8;
  if (offset === variableOffset || isPointer(type) || size < 1) return false;
  for (let index = 0; index < lengthOf(type); index++) {
    const element = func.op(stored) === Op.BuildVector ? func.arg(stored, index) : stored;
    if (!func.isConstant(element)) return false;
    for (let byte = 0, bits = constantBits(func, element); byte < size; byte++, bits >>= 8n) {
      const [at, value] = [offset + index * size + byte, Number(bits & 0xffn)];
      if (bytes[at] !== unwritten && bytes[at] !== value) return false;
      bytes[at] = value;
    }
  }
  return true;
}

/** The index of a global that holds these bytes. Front ends copy a table afresh for each use of it. */
function tableOf({ globals }: Module, initializer: Uint8Array, alignment: number): number {
  const isSame = (other: Uint8Array): boolean =>
    other.length === initializer.length && other.every((byte, index) => byte === initializer[index]);
  const names = new Set(globals.map(({ name }) => name));
  const known = globals.findIndex(
    (global) => global.name.startsWith(tablePrefix) && global.alignment >= alignment && isSame(global.initializer!),
  );
  if (known >= 0) return known;
  let number = 0;
  while (names.has(tablePrefix + number)) number++;
  const table = { bytes: initializer.length, alignment, initializer, readOnly: true, pointers: [] };
  return globals.push({ name: tablePrefix + number, space: AddressSpace.Constant, linkage: "internal", ...table }) - 1;
}

/** The same offsets from another start. */
function rebased(builder: Builder, pointer: Value, start: Value): Value {
  const { func } = builder;
  const steps: Value[] = [];
  for (let step = pointer; func.op(step) !== Op.Alloca; step = func.arg(step, 0))
    if (func.op(step) === Op.GetElementPtr) steps.push(step);
  return steps.reduceRight(
    (sum, step) => builder.binary(Op.GetElementPtr, sum, func.arg(step, 1), func.flags(step)),
    start,
  );
}

/**
 * Makes a constant global of each private array that is indexed at run time and only ever given the same constants.
 * A load that comes before its store was undefined, so their order does not matter.
 *
 * Cost: linear, and the module's globals for each table.
 */
export const tabulateConstants: Pass = {
  name: "tabulate-constants",
  run(func, module) {
    const allocas = allocasOf(func);
    if (allocas.length === 0) return false;
    const uses = new AllocaUses(func, allocas, prune(func).cfg.order);
    const contents = uses.usages.map((usage, owner) =>
      usage === Usage.VariableOffsets ? new Int16Array(uses.sizes[owner]!).fill(unwritten) : undefined,
    );
    const ownerOf = (access: Value): number => uses.owner(func.arg(access, pointerIndexOf(func, access)));
    for (const access of uses.accesses) {
      const op = func.op(access);
      const source = op === Op.MemoryCopy ? uses.owner(func.arg(access, 1)) : -1;
      if (source >= 0) contents[source] = undefined;
      const bytes = contents[ownerOf(access)];
      if (bytes === undefined || op === Op.Load) continue;
      if (op !== Op.Store || !record(func, access, uses.offset(func.arg(access, 1)), bytes))
        contents[ownerOf(access)] = undefined;
    }
    const tables = contents.map(
      (bytes, owner) =>
        bytes &&
        tableOf(
          module,
          Uint8Array.from(bytes, (byte) => Math.max(byte, 0)),
          Math.max(func.immediate(allocas[owner]!), 4),
        ),
    );
    const builder = new Builder(func);
    for (const access of uses.accesses) {
      const table = tables[ownerOf(access)];
      if (table === undefined) continue;
      if (func.op(access) === Op.Store) func.remove(access);
      else {
        const pointer = rebased(
          builder.at(access),
          func.arg(access, 0),
          func.globalAddress(Type.ConstantPointer, table),
        );
        func.replace(access, builder.load(func.type(access), pointer, func.immediate(access), Flag.Invariant));
      }
    }
    return tables.some((table) => table !== undefined);
  },
};
