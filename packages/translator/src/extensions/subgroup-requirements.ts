/**
 * The driver fills hardware threads in linear order, which is the `Wrap` mapping. That is also `Rows` if the rows fill whole
 * subgroups. Otherwise `Rows` needs more subgroups than there are threads, so each thread runs several in turn.
 */
import { ExecutionMode } from "@spv2gen/headers";
import {
  Func,
  IntPredicate,
  Op,
  SystemValue,
  Trait,
  Type,
  type Value,
  addHints,
  copyFunction,
  hasTrait,
  hintsOf,
  opName,
  wholeFunction,
} from "@spv2gen/ir";
import { listOf, refuse } from "@spv2gen/stage";
import type { Linker } from "../linker.ts";
import { TermBuilder, type Word, instructionsOf } from "../term-builder.ts";
import type { BuiltInExtension, Hooks } from "./extension.ts";
import { nativeEverywhere } from "./target.ts";

/** Every device has this width, with all its features. */
const primarySize = 16;
const rowsMapping = 1;
const rowsHint = "RowsINTEL";
const axes = [0, 1, 2];

const system = (builder: TermBuilder, which: SystemValue, type = Type.I32): Word =>
  builder.term(builder.nullary(Op.SystemValue, type, which));
const lanesOf = (builder: TermBuilder): Word => builder.term(builder.nullary(Op.SimdSize, Type.I32));

function subgroupsPerRow(builder: TermBuilder, sizes: SystemValue): Word {
  const lanes = lanesOf(builder);
  return system(builder, sizes).add(lanes).sub(1).binary(Op.UDiv, lanes);
}

const subgroupCount = (builder: TermBuilder, sizes: SystemValue): Word =>
  subgroupsPerRow(builder, sizes)
    .mul(system(builder, sizes + 1))
    .mul(system(builder, sizes + 2));

/** A system value of the work-item whose local id and subgroup are `place`; nothing if it is the same for all. */
function valueAt(builder: TermBuilder, which: SystemValue, type: Type, place: readonly Word[]): Word | undefined {
  const wide = (word: Word): Word => word.resize(type, false);
  const read = (other: SystemValue): Word => wide(system(builder, other));
  const position = (axis: number): Word =>
    read(SystemValue.GroupId + axis)
      .mul(read(SystemValue.EnqueuedLocalSize + axis))
      .add(wide(place[axis]!));
  const linear = (at: (axis: number) => Word, sizes: SystemValue): Word =>
    at(2)
      .mul(read(sizes + 1))
      .add(at(1))
      .mul(read(sizes))
      .add(at(0));
  if (which < SystemValue.GroupId) return wide(place[which - SystemValue.LocalId]!);
  const axis = which - SystemValue.GlobalId;
  if (axes.includes(axis)) return position(axis).add(read(SystemValue.GlobalOffset + axis));
  switch (which) {
    case SystemValue.GlobalLinearId:
      return linear(position, SystemValue.GlobalSize);
    case SystemValue.LocalLinearId:
      return linear((each) => wide(place[each]!), SystemValue.LocalSize);
    case SystemValue.SubgroupId:
      return wide(place[axes.length]!);
    case SystemValue.SubgroupSize: {
      const start = place[0]!.and(lanesOf(builder).neg());
      return wide(system(builder, SystemValue.LocalSize).sub(start).min(lanesOf(builder)));
    }
    case SystemValue.SubgroupCount:
      return wide(subgroupCount(builder, SystemValue.LocalSize));
    case SystemValue.EnqueuedSubgroupCount:
      return wide(subgroupCount(builder, SystemValue.EnqueuedLocalSize));
    default:
      return undefined;
  }
}

/** Gives a function four more parameters, from which it takes its place in the work-group. */
function takePlace(func: Func, copies: ReadonlyMap<number, number>): void {
  const builder = new TermBuilder(func);
  const place = [...axes, axes.length].map(() => func.addParameter(Type.I32));
  const terms = place.map((value) => builder.term(value));
  for (const value of instructionsOf(func)) {
    const [op, type, immediate] = [func.op(value), func.type(value), func.immediate(value)];
    builder.at(value);
    if (op === Op.SystemValue) {
      const own = valueAt(builder, immediate, type, terms);
      if (own !== undefined) func.replace(value, own.value);
    } else if (op === Op.Call) {
      const args = listOf(func.argCount(value), (index) => func.arg(value, index));
      func.replace(value, builder.emitList(op, type, [...args, ...place], copies.get(immediate)));
    }
  }
}

/** Only the last thread may lack lanes, so the others share the subgroups. If it is the only one, it holds a whole row. */
function runInTurn(kernel: Func, body: number): Func {
  const func = new Func(
    kernel.name,
    Type.Void,
    kernel.parameters.map((parameter) => kernel.type(parameter)),
  );
  [func.kernel, func.linkage] = [kernel.kernel, kernel.linkage];
  for (const [index, subject] of [wholeFunction, ...kernel.parameters].entries())
    addHints(func, func.parameters[index - 1] ?? wholeFunction, hintsOf(kernel, subject));
  const [entry, test, find] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const [call, step, exit] = [func.addBlock(), func.addBlock(), func.addBlock()];
  const builder = new TermBuilder(func).atEndOf(entry);
  const [width, height, depth] = axes.map((axis) => system(builder, SystemValue.LocalSize + axis)) as [
    Word,
    Word,
    Word,
  ];
  const lanes = lanesOf(builder);
  const threads = width.mul(height).mul(depth).binary(Op.UDiv, lanes).max(1);
  const perRow = subgroupsPerRow(builder, SystemValue.LocalSize);
  const count = subgroupCount(builder, SystemValue.LocalSize);
  const thread = system(builder, SystemValue.SubgroupId);
  const first = thread.unless(thread.ge(threads), count);
  builder.jump(test);

  const subgroup = builder.term(builder.atEndOf(test).phi(Type.I32));
  builder.branch(subgroup.compare(IntPredicate.Ult, count).value, find, exit);

  builder.atEndOf(find);
  const row = subgroup.binary(Op.UDiv, perRow);
  const x = subgroup
    .sub(row.mul(perRow))
    .mul(lanes)
    .add(builder.term(builder.nullary(Op.LaneId, Type.I32)));
  const place = [x, row.binary(Op.URem, height), row.binary(Op.UDiv, height), subgroup];
  builder.branch(x.below(width).value, call, step);

  builder.atEndOf(call).emitList(Op.Call, Type.Void, [...func.parameters, ...place.map(({ value }) => value)], body);
  builder.jump(step);

  builder.atEndOf(step);
  func.addIncoming(subgroup.value, first.value, entry);
  func.addIncoming(subgroup.value, subgroup.add(threads).value, step);
  builder.jump(test);
  builder.atEndOf(exit).ret();
  return func;
}

function seesSubgroups(func: Func, value: Value): boolean {
  const op = func.op(value);
  if (op !== Op.SystemValue)
    return op === Op.LaneId || (hasTrait(op, Trait.Convergent) && op !== Op.Call && !waits(op));
  const which: SystemValue = func.immediate(value);
  return (
    which === SystemValue.SubgroupId ||
    (which >= SystemValue.SubgroupSize && which <= SystemValue.EnqueuedSubgroupCount)
  );
}

/** Whether an operation needs all the work-items of a group to be running. */
const waits = (op: Op): boolean => /barrier|workgroup/i.test(opName(op));

function mapRows(linker: Linker, index: number): void {
  const { functions } = linker.output;
  const kernel = functions[index]!;
  const info = kernel.kernel!;
  const reached = new Set([index]);
  let [sees, meets] = [false, false];
  for (const each of reached) {
    const func = functions[each]!;
    for (const value of instructionsOf(func)) {
      if (func.op(value) === Op.Call) reached.add(func.immediate(value));
      sees ||= seesSubgroups(func, value);
      meets ||= waits(func.op(value));
    }
  }
  const [width = NaN, height, depth] = info.requiredGroupSize ?? [];
  if (!sees || (height === 1 && depth === 1)) return;
  const size = info.requiredSubgroupSize ?? primarySize;
  if (width % size === 0) {
    kernel.kernel = { ...info, requiredSubgroupSize: size };
    return;
  }
  if (meets)
    refuse(
      "unsupported",
      "with a barrier, the Rows mapping of SPV_INTEL_subgroup_requirements needs a required work-group size " +
        `that has one row, or rows of a multiple of ${size} work-items`,
      { function: kernel.name },
    );
  const copies = new Map<number, number>();
  for (const each of reached) {
    copies.set(each, functions.push(copyFunction(functions[each]!, linker.uniqueName(functions[each]!.name))) - 1);
    linker.countValues(functions.at(-1)!);
  }
  for (const copy of copies.values()) takePlace(functions[copy]!, copies);
  functions[index] = runInTurn(kernel, copies.get(index)!);
}

function mapAllRows(linker: Linker): void {
  const wantsRows = (func: Func): boolean => hintsOf(func, wholeFunction).some(([name]) => name === rowsHint);
  linker.output.functions.forEach((func, index) => func.kernel && wantsRows(func) && mapRows(linker, index));
}

const requirements = (): Hooks => ({
  executionModes: {
    [ExecutionMode.NamedSubgroupSizeINTEL](translator, { parameters }) {
      const { func, words } = translator;
      if (words[parameters] !== 0) translator.invalid(`there is no named subgroup size ${words[parameters]}`);
      if (func.kernel!.requiredSubgroupSize !== undefined) translator.invalid("the kernel has two subgroup sizes");
      func.kernel = { ...func.kernel!, requiredSubgroupSize: primarySize };
    },
    [ExecutionMode.SubgroupLaneMappingINTEL](translator, { parameters }) {
      const mapping = translator.words[parameters]!;
      if (mapping > rowsMapping) translator.invalid(`there is no lane mapping ${mapping}`);
      addHints(translator.func, wholeFunction, [[mapping === rowsMapping ? rowsHint : "WrapINTEL"]]);
    },
  },
  onLinked: mapAllRows,
});

export const subgroupRequirementFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_INTEL_subgroup_requirements",
    class: "executes",
    support: nativeEverywhere,
    summary: "The primary subgroup size is 16. Lanes wrap, or follow the rows of the work-group.",
    activate: requirements,
  },
];
