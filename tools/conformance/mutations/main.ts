import { writeFileSync } from "node:fs";
import { program } from "commander";
import { type Tally, batchOf, batchSize, formatOfBatch, inputOf, runCases } from "./cases.ts";
import { Dice } from "./dice.ts";

program
  .description("Gives mutated inputs to the parsers. Each must be accepted or refused, quickly and in little memory.")
  .option("--from <case>", "the first case", Number, 0)
  .option("--count <n>", "how many cases", Number, 1_000_000)
  .option("--format <pattern>", "only the formats that match", "")
  .option("--case <case...>", "run these alone")
  .option("--save <file>", "write the input of the last --case there")
  .parse();
const options = program.opts<{ from: number; count: number; format: string; case?: string[]; save?: string }>();

function* ranges(): Generator<[first: number, end: number]> {
  if (options.case) return yield* options.case.map((text): [number, number] => [Number(text), Number(text) + 1]);
  const last = options.from + options.count;
  for (let first = options.from, end = 0; first < last; first = end)
    yield [first, (end = Math.min(last, (Math.floor(first / batchSize) + 1) * batchSize))];
}

const progressEvery = 50_000;
const cpuSeconds = (): number => (process.cpuUsage().user + process.cpuUsage().system) / 1e6;

/** Failures of one kind have the same message but for its numbers, and the same place. */
const kindOf = ({ detail }: Tally["failures"][number]): string => detail.split("\n", 2).join().replaceAll(/\d+/g, "");

const table: Record<string, { accepted: number; refused: number; failed: number; seconds: number }> = {};
const seen = new Set<string>();
for (const [first, end] of ranges()) {
  const number = Math.floor(first / batchSize);
  if (!new RegExp(options.format).test(formatOfBatch(number))) continue;
  const started = cpuSeconds();
  const batch = await batchOf(number);
  if (options.save) writeFileSync(options.save, inputOf(batch, new Dice(first)));
  const { accepted, refused, failures } = runCases(batch, first, end);
  for (const failure of failures) {
    if (!seen.has(kindOf(failure)))
      console.log(`case ${failure.case}, ${batch.format} of ${batch.title}: ${failure.detail}`);
    seen.add(kindOf(failure));
    process.exitCode = 1;
  }
  if (end % progressEvery === 0)
    console.log(`${end} cases, ${seen.size} kinds of failure, ${Math.round(cpuSeconds())} s`);
  const row = (table[batch.format] ??= { accepted: 0, refused: 0, failed: 0, seconds: 0 });
  row.accepted += accepted;
  row.refused += refused;
  row.failed += failures.length;
  row.seconds += cpuSeconds() - started;
}
for (const row of Object.values(table)) row.seconds = Math.round(row.seconds);
console.table(table);
