/** What the graphics stages add to the translation of a shader. */
import { ExecutionModel, GlslStd450, SpvOp } from "@spv2gen/headers";
import { IntPredicate, Op, SystemValue, Type, signedValue } from "@spv2gen/ir";
import type { Hooks, Interceptor, Interceptors } from "../../extensions/extension.ts";
import { load, store } from "../../instructions/memory-access.ts";
import type { Translated, Translator } from "../../translator.ts";
import type { SpirvType } from "../../types.ts";
import type { Unit } from "../../unit.ts";
import { flatten, fromLeaves } from "../../values.ts";
import { loadPlace, storePlace } from "./access.ts";
import { placeholderOf } from "./outputs.ts";
import { type Place, elementOf, membersOf, vertexOf } from "./places.ts";
import { currentStage, geometryModes, placeAt } from "./stage.ts";
import { fragmentHooks } from "./fragment.ts";

const mostStreams = 4;

function checkType(translator: Translator, { type }: Place, wanted: SpirvType): void {
  if (type.shape !== wanted.shape) translator.invalid("the pointer does not point to a value of this type");
}

function definePlace(translator: Translator, place: Place): Translated {
  checkType(translator, place, translator.unit.types.pointee(translator.type, translator.at));
  currentStage(translator)!.places.set(translator.words[translator.at + 2]!, place);
  return placeholderOf(translator.func);
}

function indexed(translator: Translator, place: Place, operand: number): Place {
  const { func } = translator;
  const { type } = place;
  if (type.members.length === 0)
    translator.invalid("there are more indexes than the type has levels", translator.word(operand));
  const value = translator.integer(operand, Type.I32, true);
  if (place.lacksVertex) return vertexOf(place, value);
  const given = translator.integers(operand);
  const index = func.isConstant(given) ? signedValue(func, given) : -1;
  // A constant that is out of range is like any other index that is, and must not name another variable's words.
  if (type.opcode !== SpvOp.TypeStruct) return elementOf(place, index >= 0 && index < type.length ? index : { value });
  return (
    membersOf(place)[index] ??
    translator.invalid("the index is not a constant that names a member of the struct", translator.word(operand))
  );
}

const accessChain: Interceptor = (translator, next) => {
  let place = placeAt(translator, 0);
  if (place === undefined) return next(translator);
  for (let operand = 1; operand < translator.count; operand++) place = indexed(translator, place, operand);
  return definePlace(translator, place);
};

function streamOf(translator: Translator): number {
  if (currentStage(translator)?.name !== "geometry") translator.invalid("only a geometry shader emits primitives");
  const stream = translator.count === 0 ? 0 : translator.constant(0);
  if (stream >= mostStreams) translator.unsupported(`a geometry shader has ${mostStreams} streams`);
  translator.builder.nullary(Op.SetStream, Type.Void, stream);
  return stream;
}

// The vertex gets its words when the module is linked.
const emitVertex: Interceptor = (translator) =>
  void translator.builder.nullary(Op.GeometryOutput, Type.Void, streamOf(translator));

const endPrimitive: Interceptor = (translator) => {
  streamOf(translator);
  translator.builder.nullary(Op.EndPrimitive, Type.Void);
};

/** For a function whose second operand points to where its second result goes. */
const throughTemporary: Interceptor = (translator, next) => {
  const place = placeAt(translator, 1);
  if (place === undefined) return next(translator);
  const { type } = place;
  const value = translator.temporary(type.bytes, type.alignment);
  const result = translator.asIf(translator.type, [undefined, { type: translator.typeOf(1), value }], next);
  storePlace(translator, place, load(translator, type, value, type.alignment));
  return result;
};

const instructions: Interceptors = {
  [SpvOp.AccessChain]: accessChain,
  [SpvOp.InBoundsAccessChain]: accessChain,
  [SpvOp.CopyObject](translator, next) {
    const place = placeAt(translator, 0);
    return place === undefined ? next(translator) : definePlace(translator, place);
  },
  [SpvOp.Load](translator, next) {
    const place = placeAt(translator, 0);
    if (place === undefined) return next(translator);
    checkType(translator, place, translator.type);
    return loadPlace(translator, place);
  },
  [SpvOp.Store](translator, next) {
    const place = placeAt(translator, 0);
    return place === undefined ? next(translator) : storePlace(translator, place, translator.translated(1, place.type));
  },
  [SpvOp.CopyMemory](translator, next) {
    const [target, source] = [placeAt(translator, 0), placeAt(translator, 1)];
    if (target === undefined && source === undefined) return next(translator);
    const [to, from] = [translator.pointeeOf(0), translator.pointeeOf(1)];
    checkType(translator, (target ?? source)!, target ? from : to);
    const value = source
      ? loadPlace(translator, source)
      : load(translator, from, translator.pointer(1), from.alignment);
    if (target) storePlace(translator, target, value);
    else store(translator, to, value, translator.pointer(0), to.alignment);
  },
  [SpvOp.EmitVertex]: emitVertex,
  [SpvOp.EmitStreamVertex]: emitVertex,
  [SpvOp.EndPrimitive]: endPrimitive,
  [SpvOp.EndStreamPrimitive]: endPrimitive,
};

/** An invocation of tessellation control may write only its own vertex. */
function initializeOwnVertex(translator: Translator, place: Place, vertices: Translated): void {
  const { builder } = translator;
  const invocation = builder.nullary(Op.SystemValue, Type.I32, SystemValue.InvocationId);
  const own = vertexOf(place, invocation);
  const leaves = flatten(vertices);
  const value = fromLeaves(translator, own.type, (_, leaf) => {
    let chosen = leaves[leaf]!;
    for (let vertex = 1; vertex < place.type.length; vertex++) {
      const other = leaves[vertex * own.type.leafCount + leaf]!;
      if (other === leaves[leaf]) continue;
      chosen = builder.select(
        builder.icmp(IntPredicate.Eq, invocation, builder.integer(Type.I32, vertex)),
        other,
        chosen,
      );
    }
    return chosen;
  });
  storePlace(translator, own, value);
}

function initializeOutputs(translator: Translator, variables: readonly Place[]): void {
  const { types, spirv } = translator.unit;
  const initialized = variables.filter(({ at }) => types.initializerOf(at) !== 0);
  for (const place of initialized) {
    translator.at = place.at;
    const initializer = translator.words[types.initializerOf(place.at)]!;
    checkType(translator, place, types.get(spirv.typeOf(initializer), place.at));
    (place.lacksVertex ? initializeOwnVertex : storePlace)(translator, place, translator.translatedId(initializer));
  }
  // No invocation's first values may land on what another has stored since.
  if (initialized[0]?.stage === "tessellation-control") translator.builder.nullary(Op.Barrier, Type.Void);
}

const interfaceHooks: Hooks = {
  instructions,
  instructionSets: { "GLSL.std.450": { [GlslStd450.Modf]: throughTemporary, [GlslStd450.Frexp]: throughTemporary } },
  executionModes: geometryModes,
  constants: {
    [SpvOp.Variable]: (translator, next) =>
      currentStage(translator)?.places.has(translator.words[translator.at + 2]!)
        ? placeholderOf(translator.func)
        : next(translator),
  },
  onFunction(func, _, translator) {
    const stage = currentStage(translator);
    if (stage === undefined) return;
    if (func.kernel) return initializeOutputs(translator, [...stage.places.values()]);
    // Only the entry point has the thread's payload.
    func.inlining = "always";
    stage.functions.push(func);
  },
};

export const stageHooks = ({ spirv }: Unit): Hooks[] =>
  spirv.entryPoints.some(({ model }) => model !== ExecutionModel.GLCompute) ? [interfaceHooks, fragmentHooks] : [];
