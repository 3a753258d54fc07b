// A front end of one's own: builds a kernel as IR, compiles it and runs it, with no SPIR-V.
import { zebinStage } from "@spv2gen/binary";
import { generate } from "@spv2gen/codegen";
import { lower } from "@spv2gen/genisa";
import { Func, Module, Op, RowBuilder, SystemValue, Type, kernelOfParameters } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { optimize } from "@spv2gen/optimizer";
import { loadProgram } from "@spv2gen/simulator";
import { chain } from "@spv2gen/stage";

/** `data[id] = clamp(data[id] * factor, 0, 1)` */
function buildModule(): Module {
  const func = new Func("scale", Type.Void, [Type.GlobalPointer, Type.F32]);
  func.linkage = "export";
  func.kernel = kernelOfParameters(func, ["data", "factor"]);
  const [data, factor] = [func.parameters[0]!, func.parameters[1]!];

  const builder = new RowBuilder(func).atEndOf(func.addBlock());
  const id = builder.row(Op.SystemValue, [], { type: Type.I32, immediate: SystemValue.GlobalId });
  const element = [data, id, builder.integer(Type.I32, 0), builder.integer(Type.I32, 4)] as const;
  const number = builder.row(Op.LoadStructured, element, { type: Type.F32 });
  const scaled = builder.row(Op.FSaturate, [builder.row(Op.FMul, [number, factor])]);
  builder.row(Op.StoreStructured1, [...element, scaled]);
  builder.row(Op.Ret, []);

  const module = new Module();
  module.functions.push(func);
  return module;
}

export function scaleAndClamp(numbers: Float32Array, factor: number, device = "bmg"): Float32Array {
  const backEnd = chain(chain(optimize(), lower(findDevice(device))), chain(generate(), zebinStage));
  const zebin = backEnd.run(buildModule(), { verify: true });
  const data = numbers.slice();
  loadProgram(zebin).run({
    global: [data.length],
    arguments: [
      { kind: "buffer", data },
      { kind: "value", data: Float32Array.of(factor) },
    ],
  });
  return data;
}
