import type { Argument, LoadedProgram } from "@spv2gen/simulator";
import { CompileError } from "@spv2gen/stage";
import { traceIfAsked } from "../trace.ts";
import type { TestArgument, TestCase } from "./parse.ts";
import { bytesNeeded, encodeValues, mismatchesOf } from "./values.ts";

const instructionBudget = 60_000_000;
/** An output that the kernel leaves alone must not pass for a zero. */
const unwritten = 0xa5;

/** Room for a test that reaches past its own buffers. */
const paddingBytes = 1024;

/** A change to the launch of a test whose result OpenCL leaves open, which closes it. */
export type Repair = "longer buffers" | "one work-item to a group";

function argumentOf(argument: TestArgument, isInput: boolean, isLocal: boolean, repair?: Repair): Argument {
  if (argument.kind === "sampler") return argument;
  const size = bytesNeeded(argument);
  if (argument.kind === "buffer" && !argument.components)
    return isLocal ? { kind: "local", size } : { kind: "buffer", data: null };
  const data = new Uint8Array(
    size + (argument.kind === "buffer" && repair === "longer buffers" ? paddingBytes : 0),
  ).fill(unwritten);
  if (isInput) data.set(new Uint8Array(encodeValues(argument).buffer));
  return argument.kind === "image"
    ? { kind: "image", type: "image_2d", data, ...argument.image }
    : { kind: argument.kind, data };
}

/** Everything that is wrong with the case's result. */
export function runCase(loaded: LoadedProgram, test: TestCase, repair?: Repair): string[] {
  try {
    const { kernel, global, offset } = test;
    const { payload } = loaded.kernel(kernel);
    const all: Argument[] = [];
    for (const [index, argument] of new Map([...test.outputs, ...test.inputs])) {
      const isLocal = payload.some((row) => row.kind === "local" && row.index === index);
      all[index] = argumentOf(argument, test.inputs.has(index), isLocal, repair);
    }
    const local = repair === "one work-item to a group" ? [1] : test.local;
    loaded.run({
      kernel,
      global,
      local,
      offset,
      arguments: all,
      instructionBudget,
      trace: traceIfAsked(loaded.device),
    });
    return [...test.outputs].flatMap(([index, expected]) => {
      const given = all[index]!;
      if (expected.kind === "sampler" || !("data" in given) || !given.data) return [];
      const mismatches = mismatchesOf(new DataView(given.data.buffer), expected);
      return mismatches.map(
        ({ component, actual, expected: value }) => `argument ${index}[${component}] is ${actual}, not ${value}`,
      );
    });
  } catch (error) {
    if (error instanceof CompileError) return [error.message];
    throw error;
  }
}
