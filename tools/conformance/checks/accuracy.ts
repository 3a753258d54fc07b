import { loadProgram } from "@spv2gen/simulator";
import { type Inputs, type Precision, inputsFor, precisions } from "../accuracy/inputs.ts";
import { kernelText } from "../accuracy/kernel.ts";
import { measure } from "../accuracy/measure.ts";
import { type Subject, subjects } from "../accuracy/subjects.ts";
import { ours } from "../binaries.ts";
import type { Check, Outcome } from "../check.ts";
import { type ScalarType, scalarTypes } from "../scalars.ts";

/** `SPV2GEN_SAMPLES` asks for another number of seeded inputs. */
const seededInputs = Number(process.env.SPV2GEN_SAMPLES ?? 100_000);
const quickSubjects = /^(OpFDiv|sqrt|exp|log|pow|sin)$/;
/** For each subject, its cell for each precision. */
const cells = new Map<string, string[]>();

type TypedBuffer = { kind: "buffer"; data: DataView; type: ScalarType };

async function resultsOf(subject: Subject, precision: Precision, { first, second, third }: Inputs): Promise<number[]> {
  const buffer = (kind: "float" | "int" | undefined, values: readonly number[] = []): TypedBuffer => {
    const type = scalarTypes[kind === "int" ? kind : precision]!;
    const data = new DataView(new ArrayBuffer(first.length * type.bytes));
    values.forEach((value, index) => type.write(data, index * type.bytes, value));
    return { kind: "buffer", data, type };
  };
  const [returned, stored] = [buffer(subject.returns), buffer(subject.stores)];
  loadProgram(await ours.binaryOf(new TextEncoder().encode(kernelText(subject, precision)))).run({
    global: [first.length],
    local: [64],
    arguments: [returned, stored, buffer("float", first), buffer(subject.second, second), buffer("float", third)],
    mathErrorSeed: 1,
  });
  const { data, type } = subject.checks ? stored : returned;
  return first.map((_, index) => Number(type.read(data, index * type.bytes)));
}

async function sweep(subject: Subject, precision: Precision, bound: number): Promise<Outcome> {
  const inputs = inputsFor(precision, subject.second, seededInputs);
  const { error, example } = measure(subject, precision, bound, inputs, await resultsOf(subject, precision, inputs));
  const passes = error >= 0 && error <= Math.max(bound, 0.5);
  const row = cells.get(subject.name) ?? precisions.map(() => "");
  row[precisions.indexOf(precision)] = bound === 0 && passes ? "exact" : `${Math.ceil(error * 100) / 100} (${bound})`;
  cells.set(subject.name, row);
  const detail = `${error} ulp where ${bound} are allowed: ${example}`;
  return { name: `${subject.name} ${precision}`, status: passes ? "passed" : "failed", detail };
}

export const check: Check = {
  claim: "math functions are within OpenCL's bounds of MPFR's values, while the math unit errs",
  jobs: () =>
    subjects.flatMap((subject) =>
      precisions.flatMap((precision, index) => {
        const bound = subject.bounds[index];
        if (bound === undefined) return [];
        const slow = precision !== "float" || !quickSubjects.test(subject.name);
        return [
          { name: `${subject.name} ${precision}`, slow, run: async () => [await sweep(subject, precision, bound)] },
        ];
      }),
    ),
  report() {
    const rows = [...cells].map(([name, row]) => [`\`${name}\``, ...row]);
    for (const row of [["Instruction", ...precisions], ["---", ...precisions.map(() => "---")], ...rows])
      console.log(`| ${row.join(" | ")} |`);
  },
};
