import { AddressSpace, Type, printModule } from "@spv2gen/ir";
import { Interpreter } from "@spv2gen/ir/testing";
import { expect, test } from "vitest";
import { lowerText, samplesOf } from "./harness.ts";

test("the rows of a stencil share one product", () => {
  const distances = [-2, -1, 1, 4];
  const rows = distances.map(
    (distance, index) => `
      %row${index} = add i32 %y, ${distance}
      %start${index} = mul i32 ${index % 2 === 0 ? `%row${index}, %width` : `%width, %row${index}`}
      %at${index} = getelementptr i8, ptr addrspace(1) %out, i64 ${4 * index}
      store i32 %start${index}, ptr addrspace(1) %at${index}, align 4`,
  );
  const { module } = lowerText(`
    define spir_kernel void @f(ptr addrspace(1) %out, i32 %y, i32 %width) {${rows.join("")}
      ret void
    }`);
  expect(printModule(module).match(/= mul /g)).toHaveLength(1);
  const interpreter = new Interpreter(module);
  const { memory } = interpreter;
  const out = memory.allocate(AddressSpace.Global, 4 * distances.length);
  for (const [y, width] of samplesOf([Type.I32, Type.I32], 50)) {
    interpreter.call(module.functions[0]!, [out, y!, width!]);
    expect(distances.map((_, index) => memory.load(AddressSpace.Global, out + BigInt(4 * index), Type.I32))).toEqual(
      distances.map((distance) => BigInt.asUintN(32, (y! + BigInt(distance)) * width!)),
    );
  }
});
