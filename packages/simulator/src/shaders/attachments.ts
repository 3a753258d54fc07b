/** A shader reads its tile images from the framebuffer itself, which the driver binds as arrays of planes. */
import { type ShaderResource, mostColorAttachments } from "@spv2gen/stage";
import type { Image } from "../launch.ts";
import type { Descriptor, Target } from "./requests.ts";

const channelTypes = { rgba8: "unorm_int8", float: "float", int: "signed_int32" } as const;

function pixelsOf(
  target: Target,
  { kind, binding }: ShaderResource,
  element: number,
): Pick<Image, "order" | "channelType" | "data"> | undefined {
  const { depth, stencil, colors } = target;
  if (kind === "depth-attachment") return depth && { order: "r", channelType: "float", data: depth };
  if (kind === "stencil-attachment") return stencil && { order: "r", channelType: "unsigned_int8", data: stencil };
  const color = colors[binding + element];
  return color && { order: "rgba", channelType: channelTypes[color.format], data: color.data };
}

export const isTileImage = ({ kind }: ShaderResource): boolean =>
  kind === "color-attachment" || kind === "depth-attachment" || kind === "stencil-attachment";

/** Those of a resource's elements that the target has. */
export function attachmentsFor(target: Target, resource: ShaderResource): Descriptor[] {
  const { width, height, layers = 1, samples = 1 } = target;
  const { set, binding, count } = resource;
  return [...Array(Math.min(count, mostColorAttachments)).keys()].flatMap((element): Descriptor[] => {
    const pixels = pixelsOf(target, resource, element);
    if (pixels === undefined) return [];
    const image: Image = { type: "image_2d_array", size: [width, height, layers], samples, ...pixels };
    return [{ set, binding, element, kind: "image", image }];
  });
}
