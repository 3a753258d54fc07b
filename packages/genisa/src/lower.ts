import {
  Builder,
  Func,
  type Module,
  Op,
  Type,
  addHints,
  hintsOf,
  isLowered,
  loweredForAttribute,
  noValue,
  optnoneAttribute,
  translatedForAttribute,
  typeName,
  wholeFunction,
} from "@spv2gen/ir";
import type { Device } from "@spv2gen/machine";
import {
  type Pass,
  cleanControlFlow,
  deadCode,
  graphOf,
  hoistInvariants,
  lowerSwitches,
  makeReducible,
  numberValues,
  pruneBlocks,
  removeUnused,
  runPasses,
  scalarize,
} from "@spv2gen/optimizer";
import {
  InternalError,
  type Stage,
  type StageContext,
  checkLimit,
  defineStage,
  extended,
  refuse,
} from "@spv2gen/stage";
import { checkContract } from "./contract.ts";
import { DoubleRoutines } from "./doubles/doubles.ts";
import { Emitter } from "./emitter.ts";
import { reserveGroupSlots } from "./groups/workgroups.ts";
import { refuseFpgaFeatures } from "./hints.ts";
import { numberHandles } from "./images/handles.ts";
import { findDemands } from "./integers/demand.ts";
import { type GenIsaModule, asLowered } from "./lowered.ts";
import { closeSystolicLoops } from "./matrices/exits.ts";
import { keepImagesPacked } from "./matrices/images.ts";
import { requireSubgroupSizes } from "./matrices/rows.ts";
import { defaultStackBytes, kernelMemory, layOut } from "./memory/layout.ts";
import { reserveAtomicLock } from "./memory/lock.ts";
import { traceOperands } from "./origins.ts";
import { checkResumed } from "./resumed.ts";
import { lowerStages } from "./shaders/stages/lower-stages.ts";
import { moveSurplusArguments } from "./surplus-arguments.ts";
import { Survey } from "./survey.ts";
import { Walk } from "./walk.ts";
import { resourceTables } from "./shaders/resources.ts";
import { expandRows } from "./expand-rows.ts";
import { closeUnmaskedRegions } from "./unmasked.ts";

export interface LowerOptions {
  /** Whether to share and hoist what lowering makes. The default is to. */
  readonly optimize?: boolean;
  /** Each work-item's room for recursion and for arrays of run-time length. The default is 8192. */
  readonly stackBytes?: number | undefined;
  /** The SIMD width that code generation will be asked for. Wider code has fewer registers for calls' arguments. */
  readonly simd?: number | undefined;
}

/** Rewrites any valid module, in place, to the operations that a device has. */
export function lower(device: Device, options: LowerOptions = {}): Stage<Module, GenIsaModule> {
  return defineStage("genisa", (module, context) => {
    if (isLowered(module)) checkResumed(module, device);
    else lowerModule(module, device, options, context);
    return asLowered(module, device);
  });
}

/** About what lowering makes of one, wrappers included. */
const valuesPerWideOperation = 6;

const isDefined = (func: Func): boolean => func.blocks.length > 0;

function checkTranslatedFor({ functions }: Module, { name }: Device): void {
  for (const { attributes } of functions) {
    const target = attributes.get(translatedForAttribute) ?? name;
    if (target !== name)
      refuse("invalid", `the IR depends on the device, and was translated for ${target}, not ${name}`);
  }
}

function lowerModule(module: Module, device: Device, options: LowerOptions, context: StageContext): void {
  const { optimize = true, stackBytes = defaultStackBytes } = options;
  checkLimit("privateBytes", stackBytes);
  checkTranslatedFor(module, device);
  refuseFpgaFeatures(module);
  lowerStages(module, device, context);
  const surveys = module.functions.map((func) => prepare(func, module, context));
  for (const callee of new Set(surveys.flatMap((survey) => [...survey.callees])))
    if (module.functions[callee]!.kernel) surveys.push(new Survey(wrapKernel(module, callee)));
  requireSubgroupSizes(module, surveys);
  moveSurplusArguments(module, surveys, device, options.simd);
  const hasBindlessHandles = surveys.some((survey) => survey.hasBindlessHandles);
  const groupSlots = reserveGroupSlots(module, surveys, device);
  const atomicLock = reserveAtomicLock(module, surveys, device);
  const layouts = layOut(module, surveys, device, stackBytes);
  const tables = resourceTables(module, surveys, device);
  module.functions.forEach((func, index) => {
    if (!isDefined(func)) return;
    const layout = layouts[index]!;
    const { wideUsers, traced } = surveys[index]!;
    if (func.kernel) numberHandles(func, device);
    const demands = findDemands(func, wideUsers);
    func.reserve(wideUsers.length * valuesPerWideOperation);
    const emitter = new Emitter(func, module, device, layout);
    emitter.groupSlots = groupSlots;
    emitter.hasBindlessHandles = hasBindlessHandles;
    emitter.atomicLock = atomicLock;
    emitter.resources = tables.get(index);
    traceOperands(emitter, traced);
    const after = context.aroundPass?.("lower", func, module);
    new Walk(emitter, demands).run(graphOf(func).cfg.order, index);
    after?.();
    if (surveys[index]!.matrixLanes.size > 0) keepImagesPacked(func);
    func.kernel &&= extended(func.kernel, { memory: kernelMemory(layout, device, stackBytes) });
  });
  for (const [index, { shader, layout }] of tables) {
    const func = module.functions[index]!;
    func.kernel &&= { ...func.kernel, shader: extended(shader, { layout }) };
  }
  const doubles = new DoubleRoutines((func) => new Emitter(func, module, device, layouts[0]!));
  // Only now do calls and callees agree again. The routines for doubles join the list as it is walked.
  for (const [index, func] of module.functions.entries()) {
    if (!isDefined(func)) continue;
    func.attributes.set(loweredForAttribute, device.name);
    const shares = optimize && !func.attributes.has(optnoneAttribute);
    runPasses(func, module, shares ? [deadCode, numberValues, hoistInvariants] : [pruneBlocks, deadCode], context);
    if (!device.hasDouble && doubles.callFrom(func)) runPasses(func, module, [deadCode], context);
    if (surveys[index]?.matrixLanes.size) closeSystolicLoops(func);
    if (surveys[index]?.hasUnmaskedRegions) {
      closeUnmaskedRegions(new Emitter(func, module, device, layouts[index]!));
      runPasses(func, module, [deadCode], context);
    }
    const [problem] = context.verify ? checkContract(func, device) : [];
    if (problem) throw new InternalError(`after lowering ${func.name}: ${problem}`);
  }
  // The device needs no copy of a string that is only printed.
  if (module.globals.some(({ hostOnly }) => hostOnly)) removeUnused(module);
}

/** Runs those of the optimizer's passes that the function needs. */
function prepare(func: Func, module: Module, context: StageContext): Survey {
  if (func.blocks.length > 1) runPasses(func, module, [pruneBlocks], context);
  const survey = new Survey(func);
  const passes: Pass[] = [];
  if (survey.hasExpandedRows) passes.push(expandRows);
  if (survey.hasVectorOperations) passes.push(scalarize, deadCode);
  if (survey.hasSwitch) passes.push(lowerSwitches, pruneBlocks);
  if (survey.hasSwitch && func.kernel?.shader) passes.push(cleanControlFlow);
  if (func.blocks.length > 2 && graphOf(func).loops.irreducible) passes.push(makeReducible);
  runPasses(func, module, passes, context);
  const final = passes.length > 0 ? new Survey(func) : survey;
  if (final.oddInteger !== noValue)
    refuse("unsupported", `${typeName(func.type(final.oddInteger))} cannot be compiled yet`, {
      function: func.name,
      source: module.sourceLines[func.location(final.oddInteger) - 1],
    });
  return final;
}

/** A kernel that is also called gives its entry to a new function, which calls it. */
function wrapKernel(module: Module, index: number): Func {
  const body = module.functions[index]!;
  const types = body.parameters.map((parameter) => body.type(parameter));
  const entry = new Func(body.name, Type.Void, types);
  addHints(entry, wholeFunction, hintsOf(body, wholeFunction));
  [entry.kernel, entry.linkage] = [body.kernel, body.linkage];
  [body.kernel, body.linkage, body.name] = [undefined, "internal", `${body.name}.body`];
  const builder = new Builder(entry).atEndOf(entry.addBlock());
  builder.emitList(Op.Call, body.returnType, entry.parameters, index);
  builder.ret();
  module.functions.push(entry);
  return entry;
}
