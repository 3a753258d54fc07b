/** The attachments are resources of the shader, which the driver binds from the framebuffer. */
import { Dim, ExecutionMode, SpvOp, StorageClass } from "@spv2gen/headers";
import { AddressSpace, Op, TargetRead, Type, type Value, noValue } from "@spv2gen/ir";
import type { ResourceKind } from "@spv2gen/stage";
import { asTexel, texelType } from "../instructions/images.ts";
import { findResources } from "../shaders/resources.ts";
import { inFragment } from "../shaders/stages/fragment.ts";
import type { Handler, Translator } from "../translator.ts";
import type { BuiltInExtension, Hooks, ModeHandler } from "./extension.ts";

const { I32, I64 } = Type;
/** Within an `OpTypeImage`. */
const dimWord = 3;

function onlyAttachment(translator: Translator, kind: ResourceKind): Value {
  const { builder, unit } = translator;
  const resource = unit.shared(findResources).list.findIndex((each) => each.kind === kind);
  if (resource < 0) translator.invalid("the module does not declare the instruction's capability");
  if (translator.type.shape !== (kind === "depth-attachment" ? Type.F32 : I32))
    translator.invalid("the instruction cannot have this result type");
  const pointer = builder.emit(
    Op.GetBufferPtr,
    Type.BufferPointer,
    builder.integer(I32, 0),
    noValue,
    noValue,
    resource,
  );
  return builder.emit(Op.PtrToInt, I64, pointer);
}

function colorAttachment(translator: Translator): Value {
  const dim: Dim = translator.words[translator.typeOf(0, SpvOp.TypeImage).at + dimWord]!;
  if (dim !== Dim.TileImageDataEXT) translator.invalid("operand 1 is not a tile image", translator.word(0));
  return translator.translatedId(translator.word(0)) as Value;
}

function activate(): Hooks {
  /** Entry points are translated one after another, each with its functions. */
  const unordered = new Set<ResourceKind>();
  let entry: Translator["func"] | undefined;
  const enter = ({ func }: Translator): void => {
    if (func !== entry) unordered.clear();
    entry = func;
  };
  const relax =
    (kind: ResourceKind): ModeHandler =>
    (translator) => {
      enter(translator);
      unordered.add(kind);
    };
  const read = (kind: ResourceKind): Handler =>
    inFragment((translator) => {
      const { builder } = translator;
      const isColor = kind === "color-attachment";
      const image = isColor ? colorAttachment(translator) : onlyAttachment(translator, kind);
      const sample =
        translator.count > Number(isColor) ? translator.integer(Number(isColor), I32) : builder.integer(I32, 0);
      const order = unordered.has(kind) ? TargetRead.AnyOrder : TargetRead.InOrder;
      return asTexel(translator, builder.emit(Op.AttachmentRead, texelType(translator), image, sample, noValue, order));
    });
  return {
    storageClasses: { [StorageClass.TileImageEXT]: AddressSpace.Buffer },
    instructions: {
      [SpvOp.ColorAttachmentReadEXT]: read("color-attachment"),
      [SpvOp.DepthAttachmentReadEXT]: read("depth-attachment"),
      [SpvOp.StencilAttachmentReadEXT]: read("stencil-attachment"),
    },
    executionModes: {
      [ExecutionMode.NonCoherentColorAttachmentReadEXT]: relax("color-attachment"),
      [ExecutionMode.NonCoherentDepthAttachmentReadEXT]: relax("depth-attachment"),
      [ExecutionMode.NonCoherentStencilAttachmentReadEXT]: relax("stencil-attachment"),
    },
    onFunction: (func, _, translator) => func.kernel && enter(translator),
  };
}

export const tileImageFamily: readonly BuiltInExtension[] = [
  {
    name: "SPV_EXT_shader_tile_image",
    class: "executes",
    support: ({ hasGraphics, hasRenderTargetRead }) =>
      !hasGraphics ? "refused" : hasRenderTargetRead ? "native" : "emulated",
    summary:
      "A fragment reads its pixel's colour from the render cache before Xe2; depth, stencil and any other sample come through the sampler.",
    activate,
  },
];
