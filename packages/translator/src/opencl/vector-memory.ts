/** `vloadn`, `vstoren` and their forms that keep halves in memory. */
import { OpenClStd } from "@spv2gen/headers";
import { Flag, Type, TypeKind, type Value, byteSizeOf, elementType, isFloat, lengthOf, withElement } from "@spv2gen/ir";
import { advance } from "../instructions/access-chains.ts";
import { convertFloat } from "../instructions/conversions.ts";
import { writablePointer } from "../instructions/memory-access.ts";
import { isOddInteger } from "../numbers/types.ts";
import type { Handler, Handlers, Translator } from "../translator.ts";

enum Form {
  Plain,
  Half,
  /** Aligned as a vector, so three elements take the room of four. */
  AlignedHalf,
}

/**
 * The operand before the pointer is the offset, which counts whole vectors. What the pointer points to does not matter:
 * LLVM's SPIR-V back end passes one to an array, or to bytes.
 */
function place(
  translator: Translator,
  form: Form,
  stored: Type,
  operand: number,
  base: Value,
): [address: Value, alignment: number] {
  const element = elementType(stored);
  if (isOddInteger(element)) translator.invalid("the elements must have 8, 16, 32 or 64 bits");
  const length = form === Form.AlignedHalf && lengthOf(stored) === 3 ? 4 : lengthOf(stored);
  const stride = byteSizeOf(element) * length;
  const address = advance(
    translator.builder,
    base,
    translator.integer(operand - 1, Type.I64, true),
    stride,
    Flag.InBounds,
  );
  return [address, form === Form.AlignedHalf ? stride : byteSizeOf(element)];
}

function vload(form: Form): Handler {
  return (translator) => {
    const type = translator.resultOf(
      form !== Form.Plain || isFloat(translator.type.ir) ? TypeKind.Float : TypeKind.Integer,
    );
    if ((translator.count > 2 ? translator.word(2) : 1) !== lengthOf(type))
      translator.invalid("the result type has another number of elements");
    const stored = form === Form.Plain ? type : withElement(type, Type.F16);
    const loaded = translator.builder.load(stored, ...place(translator, form, stored, 1, translator.pointer(1)));
    return form === Form.Plain ? loaded : convertFloat(translator.builder, type, loaded);
  };
}

function vstore(form: Form): Handler {
  return (translator) => {
    let value = form !== Form.Plain || isFloat(translator.typeOf(0).ir) ? translator.floats(0) : translator.integers(0);
    if (form !== Form.Plain)
      value = convertFloat(
        translator.builder,
        withElement(translator.func.type(value), Type.F16),
        value,
        translator.count > 3 ? translator.word(3) : undefined,
      );
    translator.builder.store(
      value,
      ...place(translator, form, translator.func.type(value), 2, writablePointer(translator, 2)),
    );
  };
}

export const vectorMemoryHandlers: Handlers<OpenClStd> = {
  [OpenClStd.vloadn]: vload(Form.Plain),
  [OpenClStd.vload_half]: vload(Form.Half),
  [OpenClStd.vload_halfn]: vload(Form.Half),
  [OpenClStd.vloada_halfn]: vload(Form.AlignedHalf),
  [OpenClStd.vstoren]: vstore(Form.Plain),
  [OpenClStd.vstore_half]: vstore(Form.Half),
  [OpenClStd.vstore_half_r]: vstore(Form.Half),
  [OpenClStd.vstore_halfn]: vstore(Form.Half),
  [OpenClStd.vstore_halfn_r]: vstore(Form.Half),
  [OpenClStd.vstorea_halfn]: vstore(Form.AlignedHalf),
  [OpenClStd.vstorea_halfn_r]: vstore(Form.AlignedHalf),
};
