/** Random structured programs with subgroup operations, against a model that runs all lanes under a mask. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { kernelText, loaded, output } from "./ir-kernel.ts";

const variables = 24;
const items = 27;

type Statement =
  | { kind: keyof typeof operations; to: number; a: number; b: number }
  | { kind: "if"; a: number; yes: Statement[]; no: Statement[] }
  | { kind: "loop"; a: number; body: Statement[] };

const sum = (values: number[], lanes: number[]) => lanes.reduce((total, lane) => (total + values[lane]!) | 0, 0);
const mask = (lanes: number[]) => lanes.reduce((bits, lane) => bits | (1 << lane), 0);
const firstLane = "%m# = call i32 @GenISA_WaveBallot(i1 true)\n%f# = call i32 @GenISA_firstbitLo(i32 %m#)";

/** IR that makes `%r#` of `%a#` and `%b#`, and what that gives one of the active lanes. */
const operations = {
  mix: ["%t# = mul i32 %a#, 33\n%r# = add i32 %t#, %b#", (a, b, lane) => Math.imul(a[lane]!, 33) + b[lane]!],
  constant: ["%r# = add i32 3, 4", () => 7],
  reduce: ["%r# = call i32 @GenISA_WaveAll.Add(i32 %a#)", (a, _b, _lane, active) => sum(a, active)],
  scan: [
    "%w# = sext i32 %a# to i64\n%s# = call i64 @GenISA_WavePrefix.Add(i64 %w#)\n%r# = trunc i64 %s# to i32",
    (a, _b, lane, active) => sum(a, active.slice(0, active.indexOf(lane))),
  ],
  product: [
    "%o# = or i32 %a#, 1\n%r# = call i32 @GenISA_WaveClustered.Mul(i32 %o#, i32 8)",
    (a, _b, lane, active) =>
      active.reduce((all, peer) => Math.imul(all, peer >> 3 === lane >> 3 ? a[peer]! | 1 : 1), 1),
  ],
  ballot: [
    "%c# = icmp slt i32 %a#, %b#\n%m# = call i32 @GenISA_WaveBallot(i1 %c#)\n%r# = select i1 %c#, i32 %m#, i32 %b#",
    (a, b, lane, active) => (a[lane]! < b[lane]! ? mask(active.filter((peer) => a[peer]! < b[peer]!)) : b[lane]!),
  ],
  first: [
    `${firstLane}\n%r# = call i32 @GenISA_WaveShuffleIndex(i32 %a#, i32 %f#)`,
    (a, _b, _lane, active) => a[active[0]!]!,
  ],
  next: [
    `${firstLane}
    %h# = shl i32 -2, %lane
    %u# = and i32 %h#, %m#
    %n# = call i32 @GenISA_firstbitLo(i32 %u#)
    %z# = icmp eq i32 %u#, 0
    %l# = select i1 %z#, i32 %f#, i32 %n#
    %r# = call i32 @GenISA_WaveShuffleIndex(i32 %a#, i32 %l#)`,
    (a, _b, lane, active) => a[active.find((peer) => peer > lane) ?? active[0]!]!,
  ],
} satisfies Record<string, [string, (a: number[], b: number[], lane: number, active: number[]) => number]>;

const variable = fc.nat(variables - 1);
const kinds = Object.keys(operations) as (keyof typeof operations)[];
const simple = fc.record({ kind: fc.constantFrom(...kinds), to: variable, a: variable, b: variable });

function blocks(depth: number): fc.Arbitrary<Statement[]> {
  if (depth === 0) return fc.array(simple, { maxLength: 3 });
  const inner = blocks(depth - 1);
  const choice = fc.record({ kind: fc.constant("if" as const), a: variable, yes: inner, no: inner });
  const loop = fc.record({ kind: fc.constant("loop" as const), a: variable, body: inner });
  return fc.array(fc.oneof(simple, simple, choice, loop), { minLength: 1, maxLength: 4 });
}

function programText(program: Statement[]) {
  let count = 0;
  const counters: string[] = [];
  const textOf = (statement: Statement): string => {
    const own = (text: string, number = count++) => text.replaceAll("#", String(number));
    const read = `%a# = load i32, ptr %v${statement.a}, align 4`;
    if (statement.kind === "if") {
      const [yes, no] = [statement.yes, statement.no].map((arm) => arm.map(textOf).join("\n"));
      return own(`${read}\n%t# = and i32 %a#, 4\n%c# = icmp ne i32 %t#, 0\nbr i1 %c#, label %yes#, label %no#
        yes#:\n${yes}\nbr label %end#\nno#:\n${no}\nbr label %end#\nend#:`);
    }
    if (statement.kind === "loop") {
      const body = statement.body.map(textOf).join("\n");
      counters.push(`%left${count} = alloca i32, align 4`);
      return own(`${read}\n%t# = and i32 %a#, 3\nstore i32 %t#, ptr %left#, align 4\nbr label %head#\nhead#:\n${body}
        %n# = load i32, ptr %left#, align 4\n%d# = sub i32 %n#, 1\nstore i32 %d#, ptr %left#, align 4
        %c# = icmp ne i32 %n#, 0\nbr i1 %c#, label %head#, label %end#\nend#:`);
    }
    return own(`${read}\n%b# = load i32, ptr %v${statement.b}, align 4\n${operations[statement.kind][0]}
      store i32 %r#, ptr %v${statement.to}, align 4`);
  };
  const body = program.map(textOf).join("\n");
  const each = (line: (index: number) => string) =>
    Array.from({ length: variables }, (_, index) => line(index)).join("\n");
  return kernelText(
    { "%out": "int*" },
    `${counters.join("\n")}
    ${each((index) => `%v${index} = alloca i32, align 4`)}
    %lane = call i32 @GenISA_simdLaneId()
    ${each((index) => `%start${index} = mul i32 %id, ${factor(index)}\nstore i32 %start${index}, ptr %v${index}, align 4`)}
    ${body}
    %hash0 = add i32 %id, 0
    ${each(
      (index) => `%final${index} = load i32, ptr %v${index}, align 4
        %scaled${index} = mul i32 %hash${index}, 31
        %hash${index + 1} = add i32 %scaled${index}, %final${index}`,
    )}
    ${output(`i32 %hash${variables}`)}`,
  );
}

const factor = (index: number) => Math.imul(2 * index + 1, 0x9e3779b1);

function model(program: Statement[], ids: number[]) {
  const values = Array.from({ length: variables }, (_, index) => ids.map((id) => Math.imul(id, factor(index))));
  const run = (block: Statement[], active: number[]) => {
    for (const statement of block) {
      const a = values[statement.a]!.slice();
      const where = (holds: (x: number) => boolean) => active.filter((lane) => holds(a[lane]!));
      if (statement.kind === "if") {
        run(
          statement.yes,
          where((x) => (x & 4) !== 0),
        );
        run(
          statement.no,
          where((x) => (x & 4) === 0),
        );
      } else if (statement.kind === "loop") {
        for (let round = 0; round < 4; round++)
          run(
            statement.body,
            where((x) => (x & 3) >= round),
          );
      } else {
        const b = values[statement.b]!.slice();
        for (const lane of active) values[statement.to]![lane] = operations[statement.kind][1](a, b, lane, active) | 0;
      }
    }
  };
  run(program, [...ids.keys()]);
  return ids.map((id, lane) => values.reduce((hash, each) => (Math.imul(hash, 31) + each[lane]!) | 0, id));
}

test.each([{ simd: 32 }, { simd: 16, registerBudget: 1 }, { simd: 32, registerBudget: 1 }] as const)(
  "with %j",
  (options) => {
    const ids = Array.from({ length: items }, (_, id) => id);
    const threads = [ids.slice(0, options.simd), ids.slice(options.simd)];
    const agrees = fc.property(blocks(3), (program) => {
      const data = new Int32Array(4 * items);
      loaded(programText(program), options).run({
        global: [items],
        local: [items],
        arguments: [{ kind: "buffer", data }],
      });
      expect(ids.map((id) => data[4 * id])).toEqual(threads.flatMap((thread) => model(program, thread)));
    });
    fc.assert(agrees, { seed: options.simd, numRuns: 10 });
  },
);
