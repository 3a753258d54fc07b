import { assemble, disassemble } from "@spv2gen/reader";
import { expect, test } from "vitest";
import { check } from "../conformance/checks/programs.ts";
import { jobsOfSeeds } from "../conformance/programs/check.ts";
import {
  type Expression,
  type Program,
  Undefined,
  apply,
  constant,
  same,
  word,
} from "../conformance/programs/program.ts";
import { barrier } from "../conformance/programs/generate/statements.ts";
import { builtIn } from "../conformance/programs/generate/scope.ts";
import { type Case, caseOf, oursWith, problemOf, shaderTrialOf, trialOf } from "../conformance/programs/trial.ts";
import { array, bool, i32, i64, nothing, pointer } from "../conformance/programs/types.ts";

test.each(check.jobs().slice(0, 10))("generated program $name gives its values", async ({ run }) => {
  expect(await run()).toMatchObject([{ status: "passed" }]);
});

test("a compiler that adds where it should subtract fails, and its program shrinks to little else", async () => {
  const jobs = jobsOfSeeds(30, 30, (seed) => {
    const { program, options } = trialOf(seed);
    const faulty = (spirv: Uint8Array) =>
      oursWith(options)(assemble(disassemble(spirv).replaceAll("OpISub", "OpIAdd")));
    return { program, judge: (subject: Case) => problemOf(subject, faulty), setting: options.device };
  });
  let detail: string | undefined;
  for (const job of jobs) detail ??= (await job.run())[0]!.detail;
  expect(detail).toMatch(/Reduced: wrong value/);
  const instructions = detail!.slice(detail!.indexOf("OpLabel")).trim().split("\n");
  expect(instructions.filter((line) => line.includes("OpISub"))).toHaveLength(1);
  expect(instructions.length).toBeLessThan(20);
});

test("a refusal is a failure", () => {
  const { program, options } = trialOf(0);
  expect(problemOf(caseOf(program), oursWith({ ...options, device: "none" }))).toMatch(/CompileError/);
});

const address = (space: "Function" | "Workgroup"): Expression => ({
  kind: "address",
  type: pointer(space, i32),
  storage: { id: 1, space, type: array(i32, 1), isBuffer: false },
});

function onlyBelow(items: number, effect: Expression): Program {
  const condition = apply("OpULessThan", bool, builtIn("LocalInvocationIndex"), constant(i64, items));
  const body: Program["kernel"]["body"] = [
    { kind: "if", operands: [condition], taken: [{ kind: "do", operands: [effect] }], other: [] },
  ];
  const kernel = { id: 0, result: nothing, parameters: [], control: "None", body } as const;
  return { local: [3, 1, 1], groups: 1, declaresLocalSize: false, subgroupSize: undefined, kernel };
}

test.each([
  ["a quotient exists", same("OpUDiv", word(1), word(0))],
  ["a shift is shorter than its operand", same("OpShiftLeftLogical", word(1), word(32))],
  ["what is loaded is set", apply("OpLoad", i32, address("Function"))],
  ["nothing races", apply("OpStore", nothing, address("Workgroup"), word(1))],
  ["the whole group reaches a barrier", barrier()],
])("the evaluator demands that %s", (rule, effect) => {
  expect(() => caseOf(onlyBelow(2, effect))).toThrow(new Undefined(rule));
});

test.each([0, 1, 2, 3, 4])("generated shader %i gives its values", (seed) => {
  const { program, options } = shaderTrialOf(seed);
  expect(problemOf(caseOf(program), oursWith(options))).toBeUndefined();
});
