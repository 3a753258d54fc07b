import { expect, test } from "vitest";
import { kernelText, loaded, output } from "./ir-kernel.ts";

test("native_powr drops the sign of its base", () => {
  const text = kernelText(
    { "%out": "float*" },
    `%base = load float, ptr addrspace(1) %out, align 4
    %root = call float @llvm.pow.f32(float %base, float 0.5) ${output("float %root")}`,
  );
  const data = Float32Array.of(-16);
  loaded(text).run({ global: [1], arguments: [{ kind: "buffer", data }] });
  expect(data[0]).toBe(4);
});
