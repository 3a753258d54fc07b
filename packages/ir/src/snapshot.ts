/** A module's snapshot. Operations and immediates are stored by name, so it outlives a renumbering. */
import { bytesOfWords, packSnapshot, refuseDamaged, unpackSnapshot, wordBytesSchema } from "@spv2gen/stage/snapshot";
import * as z from "zod/mini";
import { Func, type Value, noValue } from "./func.ts";
import { type Hints, addHints, areHints, hintsOf, wholeFunction } from "./hints.ts";
import { type KernelInfo, Module } from "./module.ts";
import { CodeReader, CodeWriter } from "./snapshot-code.ts";
import { foreignProblems } from "./verify/foreign.ts";
import { describeProblem } from "./verify/module.ts";

const linkage = z.enum(["internal", "export", "import"]);
const hints = z.custom<Hints>(areHints);
const documentSchema = z.object({
  operations: z.array(z.tuple([z.string(), z.string()])),
  sourceLines: z.array(z.object({ file: z.string(), line: z.int(), column: z.int() })),
  globals: z.array(
    z.object({
      name: z.string(),
      space: z.int(),
      bytes: z.int(),
      alignment: z.int(),
      linkage,
      readOnly: z.boolean(),
      hostOnly: z.optional(z.boolean()),
      hostName: z.optional(z.string()),
      hints: z.optional(hints),
      initializer: z.optional(z.instanceof(Uint8Array)),
      pointers: z.array(z.object({ offset: z.int(), target: z.int(), addend: z.int() })),
    }),
  ),
  functions: z.array(
    z.object({
      name: z.string(),
      linkage,
      inlining: z.enum(["default", "always", "never"]),
      // The verifier checks its fields.
      kernel: z.optional(z.looseObject({})),
      attributes: z.array(z.tuple([z.string(), z.string()])),
      returnType: z.int32(),
      parameterTypes: z.array(z.int32()),
      code: wordBytesSchema,
      hints: z.optional(z.array(z.tuple([z.int(), hints]))),
    }),
  ),
});

const format = { stages: ["translator", "optimizer", "genisa"], version: 1, schema: documentSchema } as const;

/** What may have hints, in the order by which a snapshot numbers it. */
function subjectsOf(func: Func): Value[] {
  const subjects = [wholeFunction, ...func.parameters];
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value)) subjects.push(value);
  return subjects;
}

const numberedHints = (func: Func): (readonly [number, Hints])[] =>
  subjectsOf(func).flatMap((value, number) =>
    func.hints!.has(value) ? [[number, hintsOf(func, value)] as const] : [],
  );

/** `stage` is the last that the module has been through, after which `compile` resumes. */
export function saveSnapshot(module: Module, stage: (typeof format.stages)[number] = "translator"): Uint8Array {
  const writer = new CodeWriter();
  const functions = module.functions.map((func) => ({
    name: func.name,
    linkage: func.linkage,
    inlining: func.inlining,
    kernel: func.kernel,
    attributes: [...func.attributes],
    returnType: func.returnType,
    parameterTypes: func.parameters.map((parameter) => func.type(parameter)),
    code: bytesOfWords(writer.write(func)),
    ...(func.hints && { hints: numberedHints(func) }),
  }));
  const { sourceLines, globals } = module;
  return packSnapshot(format, stage, { operations: writer.operations, sourceLines, globals, functions });
}

/** Loads and verifies a snapshot. */
export function loadSnapshot(bytes: Uint8Array): Module {
  const { operations, sourceLines, globals, functions } = unpackSnapshot(format, bytes);
  const reader = new CodeReader(operations);
  const module = new Module();
  module.sourceLines = sourceLines;
  module.globals = globals;
  module.functions = functions.map((stored) => {
    const func = new Func(stored.name, stored.returnType, stored.parameterTypes);
    func.linkage = stored.linkage;
    func.inlining = stored.inlining;
    func.kernel = stored.kernel as KernelInfo | undefined;
    for (const [key, value] of stored.attributes) func.attributes.set(key, value);
    // A copy, as words must be aligned.
    reader.read(new Int32Array(new Uint8Array(stored.code).buffer), func);
    const subjects = stored.hints ? subjectsOf(func) : [];
    for (const [number, list] of stored.hints ?? [])
      addHints(func, subjects[number] ?? refuseDamaged("a hint has no subject"), list);
    return func;
  });
  const [problem] = foreignProblems(module);
  return problem === undefined ? module : refuseDamaged(describeProblem(problem));
}
