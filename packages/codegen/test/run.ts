import { type CodegenOptions, generate } from "@spv2gen/codegen";
import { lower } from "@spv2gen/genisa";
import { AddressSpace, type Module, Type, parseModule } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { findDevice } from "@spv2gen/machine";
import { loadProgram } from "@spv2gen/simulator";

const verify = { verify: true };

export const bufferArgument = (name: string) =>
  ({ kind: "global", name, typeName: "uint*", bytes: 8, alignment: 8, access: "readwrite", qualifiers: [] }) as const;

/** A module whose kernel has the given body and one buffer, `%out`. */
export function kernelOf(body: string, otherFunctions = "") {
  const module = parseModule(`define void @k(ptr addrspace(1) %out) {\nentry:\n${body}\n}\n${otherFunctions}`);
  module.functions[0]!.kernel = { arguments: [bufferArgument("out")], pieces: [{ argument: 0, offset: 0 }] };
  return module;
}

export function generateCode(module: Module, options: CodegenOptions = {}, optimize = true, device = "bmg") {
  return generate(options).run(lower(findDevice(device), { optimize }).run(module, verify), verify);
}

/** Runs the only kernel on one work-group. Its arguments are the buffers, which change in place. */
export function simulate(program: ReturnType<typeof generateCode>, items: number, buffers: readonly Uint32Array[]) {
  const launch = { global: [items], local: [items], instructionBudget: 2e7 };
  return loadProgram(program).run({ ...launch, arguments: buffers.map((data) => ({ kind: "buffer", data })) });
}

/** The same on the IR, one work-item after another. */
export function interpret(module: Module, items: number, buffers: readonly Uint32Array[]) {
  let item = 0;
  const interpreter = new Interpreter(module, { systemValue: () => BigInt(item), stepLimit: 1e8 });
  const { memory } = interpreter;
  const addresses = buffers.map((words) => {
    const address = memory.allocate(AddressSpace.Global, words.byteLength, 64);
    words.forEach((word, index) =>
      memory.store(AddressSpace.Global, address + BigInt(index * 4), Type.I32, BigInt(word)),
    );
    return address;
  });
  for (; item < items; item++)
    interpreter.call(
      module.functions.find((func) => func.kernel)!,
      addresses,
    );
  buffers.forEach((words, which) => {
    for (let index = 0; index < words.length; index++)
      words[index] = Number(memory.load(AddressSpace.Global, addresses[which]! + BigInt(index * 4), Type.I32));
  });
}
