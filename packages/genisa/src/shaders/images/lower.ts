/** Lowers a shader's image rows: handles become table entries or bindless words, and each row one that has a message. */
import {
  type ImageOperandName,
  Op,
  Type,
  type Value,
  dimensionsOf,
  hasLayers,
  imageOperandsOf,
  isCube,
  isZero,
  takesSampler,
} from "@spv2gen/ir";
import type { Emitter } from "../../emitter.ts";
import type { Term } from "../../term.ts";
import { tableOf } from "../buffers.ts";
import { type ImageAccess, type Terms, fourWords, withDescriptors } from "./access.ts";
import { lowerKeyedSample, lowerSampling } from "./sampling.ts";
import { lowerTypedAtomic, lowerTypedTransfer } from "./storage.ts";
import { extended } from "@spv2gen/stage";

/** The pixel's two control words: from the 16-bit row's four halves, or else the control surface's. */
function controlWords(access: ImageAccess, op: Op, terms: Terms): [low: Term, high: Term] {
  const { control0, control1, control2, control3 } = terms;
  if (op === Op.SamplerLoadMultisample16)
    return [control1!.shl(16).withLowBits(16, control0!), control3!.shl(16).withLowBits(16, control2!)];
  return access.send(Op.SamplerLoadMcs, fourWords, terms) as [Term, Term];
}

function loadSample(access: ImageAccess, op: Op, type: Type, terms: Terms): Term[] {
  const [low, high] = controlWords(access, op, terms);
  if (!access.emitter.device.hasShortMultisampleLoads)
    return access.send(Op.SamplerLoadMultisample, type, extended(terms, { control0: low, control1: high }));
  const halves = { control0: low, control1: low.lshr(16), control2: high, control3: high.lshr(16) };
  return access.send(Op.SamplerLoadMultisample16, type, extended(terms, { ...halves }));
}

/** The hardware's sizes of later levels are not to be trusted (Wa_14012320009). */
function querySize(access: ImageAccess, level: Term): Term[] {
  const { emitter, shape } = access;
  const dimensions = isCube(shape) ? 2 : dimensionsOf(shape);
  return access.send(Op.QuerySize, fourWords, {}).map((size, axis) => {
    if (axis < dimensions) return isZero(emitter.func, level.value) ? size : size.lshr(level).max(1);
    return axis === dimensions && hasLayers(shape) && emitter.device.workarounds.countSingleLayers ? size.max(1) : size;
  });
}

function lowerAccess(access: ImageAccess, op: Op, type: Type, terms: Terms): Term[] {
  if (op === Op.SampleKillPix) return lowerKeyedSample(access, type, terms);
  if (takesSampler(op))
    return lowerSampling(access, type, { op, terms }, tableOf(access.emitter).shader.stage === "fragment");
  switch (op) {
    case Op.TypedRead:
    case Op.TypedWrite:
      return lowerTypedTransfer(access, op, type, terms);
    case Op.AtomicTyped:
    case Op.CompareExchangeTyped:
      return lowerTypedAtomic(access, op, type, terms);
    case Op.SamplerLoadMultisample:
    case Op.SamplerLoadMultisample16:
      return loadSample(access, op, type, terms);
    case Op.QuerySize:
      return querySize(access, terms.level!);
    case Op.SamplerLoad:
    case Op.SamplerLoadMcs:
    case Op.QuerySamples:
      return access.send(op, type, terms);
    case Op.ImageProperty:
      return access.emitter.refuse(op, "only a kernel can read an image's properties or surface information");
    default:
      return access.emitter.refuse(op, "a shader cannot have this row before it is lowered");
  }
}

export function lowerShaderImageOperation(emitter: Emitter, value: Value): Value {
  const { func, device } = emitter;
  if (!device.hasImages) emitter.refuse(func.op(value), `${device.name} has no images or samplers`);
  const type = func.type(value);
  const terms: Terms = {};
  for (const [name, operand] of Object.entries(imageOperandsOf(func, value)))
    terms[name as ImageOperandName] = emitter.term(operand);
  const results = withDescriptors(func.immediate(value), terms, (access) =>
    lowerAccess(access, func.op(value), type, terms),
  );
  return type === Type.Void ? emitter.nothing() : emitter.vector(results.map((result) => result.value));
}
