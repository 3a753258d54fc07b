/** The work-item functions, which arrive as variables or as imported functions. */
import { BuiltIn, Decoration, LinkageType, OperandKind, enumerantName, enumerants } from "@spv2gen/headers";
import {
  IntPredicate,
  Op,
  SystemValue,
  Type,
  TypeKind,
  type Value,
  elementType,
  isInteger,
  isVector,
  lengthOf,
  unsignedValue,
} from "@spv2gen/ir";
import type { BuiltInReader } from "../extensions/extension.ts";
import { matrixFunction } from "../extensions/matrices/opencl-functions.ts";
import { openClFunction } from "../opencl/imports.ts";
import type { Handler, Translator } from "../translator.ts";
import type { SpirvType } from "../types.ts";
import type { Unit } from "../unit.ts";
import { withConstant } from "../values.ts";
import { laneId, laneMask } from "./lanes.ts";

const dimensions = 3;
const variablePrefix = "__spirv_BuiltIn";

function system(first: SystemValue, components = 1): BuiltInReader {
  return {
    components,
    read({ builder }, component, type) {
      const isWide = type === Type.I64 && (first === SystemValue.GlobalId || first === SystemValue.GlobalLinearId);
      return builder.nullary(Op.SystemValue, isWide ? Type.I64 : Type.I32, first + component);
    },
  };
}

/** A subgroup has at most 32 lanes, so all are in the first of the mask's four words. */
function mask(make: (translator: Translator, ownBit: Value) => Value): BuiltInReader {
  return {
    components: 4,
    read(translator, component) {
      const { builder } = translator;
      if (component > 0) return builder.integer(Type.I32, 0);
      return make(translator, builder.binary(Op.Shl, builder.integer(Type.I32, 1), laneId(translator)));
    },
  };
}

const lower = ({ builder }: Translator, ownBit: Value): Value => withConstant(builder, Op.Sub, ownBit, 1);
const lowerOrOwn = (translator: Translator, ownBit: Value): Value =>
  translator.builder.binary(Op.Or, lower(translator, ownBit), ownBit);
const others = (translator: Translator, lanes: Value): Value =>
  translator.builder.binary(Op.Xor, lanes, laneMask(translator));

const readers: Partial<Record<BuiltIn, BuiltInReader>> = {
  [BuiltIn.GlobalInvocationId]: system(SystemValue.GlobalId, dimensions),
  [BuiltIn.LocalInvocationId]: system(SystemValue.LocalId, dimensions),
  [BuiltIn.WorkgroupId]: system(SystemValue.GroupId, dimensions),
  [BuiltIn.GlobalOffset]: system(SystemValue.GlobalOffset, dimensions),
  [BuiltIn.GlobalSize]: system(SystemValue.GlobalSize, dimensions),
  [BuiltIn.WorkgroupSize]: system(SystemValue.LocalSize, dimensions),
  [BuiltIn.EnqueuedWorkgroupSize]: system(SystemValue.EnqueuedLocalSize, dimensions),
  [BuiltIn.NumWorkgroups]: system(SystemValue.GroupCount, dimensions),
  [BuiltIn.WorkDim]: system(SystemValue.WorkDimensions),
  [BuiltIn.GlobalLinearId]: system(SystemValue.GlobalLinearId),
  [BuiltIn.LocalInvocationIndex]: system(SystemValue.LocalLinearId),
  [BuiltIn.SubgroupId]: system(SystemValue.SubgroupId),
  [BuiltIn.SubgroupSize]: system(SystemValue.SubgroupSize),
  [BuiltIn.NumSubgroups]: system(SystemValue.SubgroupCount),
  [BuiltIn.NumEnqueuedSubgroups]: system(SystemValue.EnqueuedSubgroupCount),
  [BuiltIn.SubgroupMaxSize]: { components: 1, read: ({ builder }) => builder.nullary(Op.SimdSize, Type.I32) },
  [BuiltIn.SubgroupLocalInvocationId]: { components: 1, read: laneId },
  [BuiltIn.SubgroupEqMask]: mask((_, ownBit) => ownBit),
  [BuiltIn.SubgroupLtMask]: mask(lower),
  [BuiltIn.SubgroupLeMask]: mask(lowerOrOwn),
  [BuiltIn.SubgroupGeMask]: mask((translator, ownBit) => others(translator, lower(translator, ownBit))),
  [BuiltIn.SubgroupGtMask]: mask((translator, ownBit) => others(translator, lowerOrOwn(translator, ownBit))),
};

const openClNames = new Map([
  ["get_global_id", BuiltIn.GlobalInvocationId],
  ["get_local_id", BuiltIn.LocalInvocationId],
  ["get_group_id", BuiltIn.WorkgroupId],
  ["get_global_offset", BuiltIn.GlobalOffset],
  ["get_global_size", BuiltIn.GlobalSize],
  ["get_local_size", BuiltIn.WorkgroupSize],
  ["get_enqueued_local_size", BuiltIn.EnqueuedWorkgroupSize],
  ["get_num_groups", BuiltIn.NumWorkgroups],
  ["get_work_dim", BuiltIn.WorkDim],
  ["get_global_linear_id", BuiltIn.GlobalLinearId],
  ["get_local_linear_id", BuiltIn.LocalInvocationIndex],
  ["get_sub_group_id", BuiltIn.SubgroupId],
  ["get_sub_group_size", BuiltIn.SubgroupSize],
  ["get_max_sub_group_size", BuiltIn.SubgroupMaxSize],
  ["get_num_sub_groups", BuiltIn.NumSubgroups],
  ["get_enqueued_num_sub_groups", BuiltIn.NumEnqueuedSubgroups],
  ["get_sub_group_local_id", BuiltIn.SubgroupLocalInvocationId],
]);

/** These are 1 in a dimension that the launch lacks; ids and offsets are 0. */
const sizes = [BuiltIn.GlobalSize, BuiltIn.WorkgroupSize, BuiltIn.EnqueuedWorkgroupSize, BuiltIn.NumWorkgroups];

function builtInNamed(name: string): BuiltIn | undefined {
  return name.startsWith(variablePrefix)
    ? enumerants(OperandKind.BuiltIn).byName.get(name.slice(variablePrefix.length))?.value
    : undefined;
}

/** By id. Some producers give only the name of an import. */
export function findBuiltIns(unit: Unit): Map<number, BuiltIn> {
  const { spirv } = unit;
  const found = new Map<number, BuiltIn>();
  for (const at of spirv.globalVariables) {
    const id = spirv.resultId(at);
    const parameter = spirv.findDecoration(id, Decoration.BuiltIn);
    const linkage = parameter === 0 ? unit.linkageOf(id) : undefined;
    if (parameter !== 0) found.set(id, spirv.words[parameter]!);
    const named = linkage?.type === LinkageType.Import ? builtInNamed(linkage.name) : undefined;
    if (named !== undefined) found.set(id, named);
  }
  return found;
}

function readerOf(translator: Translator, builtIn: BuiltIn): BuiltInReader {
  for (const extension of translator.unit.dialect.hooks)
    if (extension.builtIns?.[builtIn]) return extension.builtIns[builtIn];
  return (
    readers[builtIn] ??
    translator.unsupported(
      `the built-in ${enumerantName(OperandKind.BuiltIn, builtIn)} is not supported in ${translator.unit.programKind}`,
    )
  );
}

function readComponent(translator: Translator, reader: BuiltInReader, component: number, type: Type): Value {
  return translator.builder.resize(type, reader.read(translator, component, type), false);
}

export function readBuiltIn(translator: Translator, builtIn: BuiltIn, { ir, shape }: SpirvType): Value {
  const reader = readerOf(translator, builtIn);
  if (shape <= 0 || !isInteger(ir) || elementType(ir) === Type.I1 || lengthOf(ir) !== reader.components)
    translator.invalid(`the built-in ${enumerantName(OperandKind.BuiltIn, builtIn)} cannot have this type`);
  const components: Value[] = [];
  for (let component = 0; component < reader.components; component++)
    components.push(readComponent(translator, reader, component, elementType(ir)));
  return translator.builder.vector(components);
}

/** The handler for calls of an imported function, if its name, mangled or not, is that of a built-in. */
export function builtInFunction(symbol: string): Handler | undefined {
  const mangled = /^_Z(\d+)/.exec(symbol);
  const name = mangled === null ? symbol : symbol.slice(mangled[0].length, mangled[0].length + Number(mangled[1]));
  const builtIn = openClNames.get(name) ?? builtInNamed(name);
  if (builtIn === undefined)
    return matrixFunction(name) ?? openClFunction(name, symbol.slice((mangled?.[0].length ?? 0) + name.length));
  return (translator) =>
    translator.count === 0 ? readBuiltIn(translator, builtIn, translator.type) : readDimension(translator, builtIn);
}

function readDimension(translator: Translator, builtIn: BuiltIn): Value {
  const { builder, func } = translator;
  const reader = readerOf(translator, builtIn);
  const type = translator.resultOf(TypeKind.Integer);
  if (isVector(type)) translator.invalid("the result type is not a scalar");
  const dimension = translator.integer(0, Type.I32);
  const known = func.isConstant(dimension) ? unsignedValue(func, dimension) : undefined;
  let value = builder.integer(type, sizes.includes(builtIn) ? 1 : 0);
  if (known !== undefined) return known < reader.components ? readComponent(translator, reader, known, type) : value;
  for (let component = 0; component < reader.components; component++) {
    const isWanted = builder.icmp(IntPredicate.Eq, dimension, builder.integer(Type.I32, component));
    value = builder.select(isWanted, readComponent(translator, reader, component, type), value);
  }
  return value;
}
