// A pass of one's own between two stages: it splits each fused multiply-add, so that the product is rounded.
import { zebinStage } from "@spv2gen/binary";
import { generate } from "@spv2gen/codegen";
import { lower } from "@spv2gen/genisa";
import { Builder, type Module, Op, noValue } from "@spv2gen/ir";
import { findDevice } from "@spv2gen/machine";
import { type Pass, optimize, runPasses } from "@spv2gen/optimizer";
import { reader } from "@spv2gen/reader";
import { type Stage, chain, defineStage } from "@spv2gen/stage";
import { translate } from "@spv2gen/translator";

const unfuse: Pass = {
  name: "unfuse",
  run(func): void {
    const builder = new Builder(func);
    for (const block of func.blocks)
      for (let value = func.first(block); value !== noValue; value = func.next(value)) {
        if (func.op(value) !== Op.Fma) continue;
        const product = builder.at(value).binary(Op.FMul, func.arg(value, 0), func.arg(value, 1));
        func.setOp(value, Op.FAdd);
        func.setArg(value, 0, product);
        func.setArg(value, 1, func.arg(value, 2));
        func.truncateArgs(value, 2);
      }
  },
};

const ownStage: Stage<Module, Module> = defineStage("own", (module: Module, context) => {
  for (const func of module.functions) runPasses(func, module, [unfuse], context);
  return module;
});

export function compileWithOwnPass(spirv: Uint8Array, deviceName: string): Uint8Array {
  const device = findDevice(deviceName);
  const frontEnd = chain(reader, translate({ target: device }));
  const middle = chain(ownStage, optimize({ level: 1 }));
  const backEnd = chain(chain(lower(device), generate()), zebinStage);
  return chain(chain(frontEnd, middle), backEnd).run(spirv, { verify: true });
}
