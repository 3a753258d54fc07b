/**
 * Gives a fragment shader the form in which it runs.
 *
 * Needs: one function, with `Output`, `Discard` and `GetPixelMask` anywhere.
 * Leaves: one exit, which writes the render targets; no side effect that a helper reaches; `ShaderInfo.fragment` set.
 * Cost: linear.
 */
import { Op, PixelValue, SystemValue, Type, type Value } from "@spv2gen/ir";
import { cleanControlFlow, deadCode, promoteAllocas, pruneBlocks, simplify } from "@spv2gen/optimizer";
import { type FragmentFacts, Interpolation, extended, mostLocations, pointSlot, slotOf } from "@spv2gen/stage";
import { singleExit, takeOutputs } from "../stages/exit.ts";
import type { Stage } from "../stages/stage.ts";
import { lowerAttachmentRead } from "./attachments.ts";
import { Discards } from "./discards.ts";
import { FragmentSurvey, isPointCoordinate } from "./survey.ts";
import { writeTargets } from "./targets.ts";

/** Whether the lane was kept travels to the exit as one more output. A write leaves out the helpers by itself. */
const keptWord = -1;

export function prepareFragment(stage: Stage): void {
  const { func, graphics } = stage;
  if (func.blocks.length > 1) stage.run(pruneBlocks);
  stage.supply((which) => {
    if (which !== SystemValue.ViewIndex) stage.refuse("invalid", "a fragment shader has no such system value");
    // The stages before have sent each view to its layer.
    return graphics.pipeline.viewMask
      ? stage.term(stage.nullary(Op.PixelValue, Type.I32, PixelValue.Layer))
      : stage.word(0);
  });
  const survey = new FragmentSurvey(func);
  const { needsHelpers: runsHelpers, hasSideEffects, maskReads } = survey;
  const attributes = attributesOf(stage, survey.inputs);
  // From the last, so that a block is split from its end.
  for (const read of survey.attachmentReads.toReversed()) lowerAttachmentRead(stage, read);
  const kills = survey.discards.length > 0;
  const discards = new Discards(stage, kills, runsHelpers);
  let demotes = false;
  for (const discard of survey.discards.toReversed()) {
    // A demoted lane that nobody reads from, and that never asks what it is, may as well stop.
    const stops = func.op(func.next(discard)) === Op.Unreachable || (!runsHelpers && maskReads.length === 0);
    if (stops) discards.terminate(discard);
    else discards.demote(discard);
    demotes ||= !stops;
  }
  for (const read of maskReads) discards.answer(read);
  const guards = hasSideEffects && (runsHelpers || demotes);
  if (guards) discards.guardSideEffects();

  stage.at(singleExit(stage));
  if (kills) stage.emitList(Op.Output, Type.Void, [discards.keptWord()], keptWord);
  const { words } = takeOutputs(stage);
  const kept = words.has(keptWord) ? stage.term(words.get(keptWord)!).ne(0).value : stage.always;
  const targets = writeTargets(stage, words, kept);
  if (kills || guards || maskReads.length > 0)
    stage.run(pruneBlocks, promoteAllocas, simplify, deadCode, cleanControlFlow);
  if (demotes) stage.show("discards");

  const perSample = graphics.modes.perSample === true;
  const fragment: FragmentFacts = extended(targets, { attributes, perSample, runsHelpers, kills, hasSideEffects });
  func.kernel = { ...func.kernel!, shader: extended(func.kernel!.shader!, { fragment }) };
}

function attributesOf(stage: Stage, inputs: readonly Value[]): FragmentFacts["attributes"] {
  const { func } = stage;
  const flats = new Map<number, boolean>();
  for (const input of inputs) {
    const isPoint = isPointCoordinate(func, input);
    const slot = isPoint ? pointSlot : slotOf(func.immediate(input));
    const flat = !isPoint && stage.constantOf(func.arg(input, 0)) === Interpolation.Flat;
    if (flats.get(slot) === !flat) stage.refuse("invalid", "the inputs at one location must all be flat, or none");
    flats.set(slot, flat);
  }
  if (flats.size > mostLocations)
    stage.refuse("limit", `a fragment shader reads at most ${mostLocations} locations, with those of its built-ins`);
  return [...flats].sort(([a], [b]) => a - b).map(([slot, flat]) => ({ slot, flat }));
}
