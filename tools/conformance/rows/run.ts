import assert from "node:assert/strict";
import { compile } from "@spv2gen/compiler";
import { type Func, Module, type Op, Trait, type Value, hasTrait, noValue, opName } from "@spv2gen/ir";
import { type Device, findDevice } from "@spv2gen/machine";
import { loadCaseFiles } from "../case-files.ts";
import type { RowCase } from "./case.ts";
import { allowsRow } from "./required.ts";

export const loadRowCases = (): Promise<RowCase[]> => loadCaseFiles(new URL("cases/", import.meta.url));

export const appliesTo = ({ rows, devices }: RowCase, device: Device): boolean =>
  rows.every((op) => allowsRow(device, op)) && (devices?.(device) ?? true);

/** One for each family of encodings and messages. */
const quickDevices = ["bmg", "tgllp", "skl"];

export const quickDevicesOf = (subject: RowCase): Device[] =>
  (process.env.SPV2GEN_DEVICES?.split(",") ?? quickDevices)
    .map(findDevice)
    .filter((device) => appliesTo(subject, device));

/** Adds the rows of the instructions that have an effect, and of those on which they depend. */
function addLiveRows(func: Func, rows: Set<Op>): void {
  const live = new Set<Value>();
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (hasTrait(func.op(value), Trait.Writes | Trait.Terminator)) live.add(value);
  for (const value of live) {
    rows.add(func.op(value));
    for (let index = 0; index < func.argCount(value); index++) live.add(func.arg(value, index));
  }
}

export function liveRowsOf({ functions }: Module, rows = new Set<Op>()): Set<Op> {
  for (const func of functions) addLiveRows(func, rows);
  return rows;
}

/** Compiles a case with every verifier on, legality's among them, and checks it. Gives the binary. */
export function runCase(subject: RowCase, device: Device): Uint8Array {
  const { source, options, rows } = subject;
  const seen = new Set<Op>();
  const afterStage = (stage: string, output: unknown): void => {
    const module = output instanceof Module ? output : (output as { module?: unknown }).module;
    // What the optimizer folds away never reaches code.
    if (module instanceof Module && (seen.size > 0 || stage === "optimizer")) liveRowsOf(module, seen);
  };
  const input = typeof source === "function" ? source(device) : source;
  const { output } = compile(input, { ...options, device: device.name, verify: true, afterStage });
  const missing = rows.filter((op) => !seen.has(op)).map(opName);
  assert.ok(missing.length === 0, `the case never holds ${missing.join(", ")}`);
  subject.check(output, device);
  return output;
}
