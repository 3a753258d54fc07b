/** What every stage, from the translator to the simulator, says about a shader's resources. */

export const shaderStages = [
  "vertex",
  "tessellation-control",
  "tessellation-evaluation",
  "geometry",
  "fragment",
  "compute",
] as const;
export type ShaderStage = (typeof shaderStages)[number];

export const resourceKinds = [
  "push-constants",
  "uniform-buffer",
  "storage-buffer",
  "sampler",
  "sampled-image",
  "combined-image-sampler",
  "storage-image",
  "uniform-texel-buffer",
  "storage-texel-buffer",
  "input-attachment",
  // Tile images are in no set. The driver binds the framebuffer's own attachment, and a colour's binding is its location.
  "color-attachment",
  "depth-attachment",
  "stencil-attachment",
] as const;
export type ResourceKind = (typeof resourceKinds)[number];

/** A binding of a descriptor set; or the push constants, which have neither set nor binding. */
export interface ShaderResource {
  readonly kind: ResourceKind;
  readonly name: string;
  readonly set: number;
  readonly binding: number;
  /** Its descriptors; 0 for a runtime array. */
  readonly count: number;
}

/** One descriptor. `resource` is an index into the shader's resources. */
export interface DescriptorPlace {
  readonly resource: number;
  readonly element: number;
}

export type BindingTableEntry =
  | ({ readonly kind: "descriptor" } & DescriptorPlace)
  /** A buffer with an entry for each descriptor, by its number: a buffer's address in 64 bits, then its size in 32; or an `ImageView`'s words. */
  | { readonly kind: "descriptor-table" }
  | { readonly kind: "render-target"; readonly index: number }
  /** A null surface of the framebuffer's size, for a write that has no colour. */
  | { readonly kind: "null-target" };

/** Bytes of a buffer that arrive in registers. Both numbers are multiples of `pushGranule`; past the buffer's end are zeros. */
export interface PushedRange extends DescriptorPlace {
  readonly offset: number;
  readonly bytes: number;
}

/** How the code reaches its resources. */
export interface ResourceLayout {
  readonly bindingTable: readonly BindingTableEntry[];
  readonly samplerTable: readonly DescriptorPlace[];
  /** They lie one after another. */
  readonly pushed: readonly PushedRange[];
}

export const pushGranule = 32;
export const descriptorEntryBytes = 16;

/** The words of an image's or a sampler's entry in the descriptor table. Each is the offset of a state in the bindless heap. */
export enum ImageView {
  Whole,
  Sampler,
  /** A multisampled storage image as an array of planes, with a layer for each sample of each layer. */
  Layers,
  /** That array, or any other storage image, with unsigned integers for its channels; or one, for a packed texel. */
  Bits,
}

/** Element `i` of a resource is descriptor number `first + i * step`. */
export interface DescriptorRun {
  readonly first: number;
  readonly step: number;
}

/** Resources of a known size come first, in their order. The elements of the runtime arrays then take turns. */
export function numberDescriptors(resources: readonly ShaderResource[]): DescriptorRun[] {
  const step = resources.filter(({ count }) => count === 0).length;
  let sized = 0;
  let unsized = resources.reduce((sum, { count }) => sum + count, 0);
  return resources.map(({ count }) =>
    count === 0 ? { first: unsized++, step } : { first: (sized += count) - count, step: 1 },
  );
}
