import { AddressSpace, type Module, Type, printModule, vectorType, verifyModule } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { passes } from "./passes.ts";
import { Random, bufferBytes, randomProgram } from "./random-program.ts";

/** What the program returns and leaves in its buffer, on two inputs. The second's generic pointer is into the buffer. */
function observe(module: Module, seed: number): string {
  const random = new Random(seed);
  return [false, true]
    .map((aliases) => {
      const interpreter = new Interpreter(module);
      const { memory } = interpreter;
      const [buffer, other] = [0, 1].map(() => {
        const address = memory.allocate(AddressSpace.Global, bufferBytes);
        const bytes = Array.from({ length: bufferBytes }, () => BigInt(random.pick([0, 0, 1, 255, random.below(256)])));
        memory.store(AddressSpace.Global, address, Type.I8, bytes);
        return address;
      }) as [bigint, bigint];
      const args = [
        buffer,
        BigInt(random.below(aliases ? 8 : 2 ** 32)),
        BigInt(random.below(2 ** 32)) << BigInt(random.below(33)),
        aliases ? buffer : other,
      ];
      const result = interpreter.call(module.functions[0]!, args);
      return [
        result,
        ...[buffer, other].map((address) =>
          memory.load(AddressSpace.Global, address, vectorType(Type.I32, bufferBytes / 4)),
        ),
      ];
    })
    .join("\n");
}

/** Runs passes on a random program, and throws if one changes what it does. */
export function checkPasses(seed: number, names: readonly string[]): Module {
  const module = randomProgram(seed);
  const expected = observe(module, seed);
  for (const name of names) {
    const before = printModule(module);
    passes[name]!(module);
    const [problem] = verifyModule(module);
    if (problem !== undefined || observe(module, seed) !== expected)
      throw new Error(
        `${name} broke program ${seed}: ${problem ?? "its result changed"}\n${before}\n=====\n${printModule(module)}`,
      );
  }
  return module;
}
