/**
 * A driver team adds an extension of its own, with no change to spv2gen. Modules that declare SPV_ACME_pixels may import
 * the instruction set "Acme.Pixels", whose instruction 1 averages two words byte by byte, rounding down.
 */
import { type Compiled, compile } from "@spv2gen/compiler";
import { Op, Type } from "@spv2gen/ir";
import type { Extension } from "@spv2gen/translator";

const averageBytes = 1;
const lowSevenBits = 0x7f7f7f7f;

export const pixels: Extension = {
  name: "SPV_ACME_pixels",
  class: "executes",
  summary: "Averages packed bytes.",
  support: () => "emulated",
  activate: () => ({
    instructionSets: {
      "Acme.Pixels": {
        [averageBytes](translator) {
          const { builder } = translator;
          if (translator.count !== 2) translator.invalid("the instruction takes two operands");
          // The translator refuses an operand or a result of another type.
          const [a, b] = [translator.value(0, Type.I32), translator.value(1, Type.I32)];
          const halved = builder.binary(Op.LShr, builder.binary(Op.Xor, a, b), builder.integer(Type.I32, 1));
          const differences = builder.binary(Op.And, halved, builder.integer(Type.I32, lowSevenBits));
          return builder.binary(Op.Add, builder.binary(Op.And, a, b), differences);
        },
      },
    },
  }),
};

export function compileForAcme(spirv: Uint8Array | string, device: string): Compiled {
  return compile(spirv, { device, extraExtensions: [pixels] });
}
