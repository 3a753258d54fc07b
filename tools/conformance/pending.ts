/** What needs a part that the compiler does not have yet. Remove a row when it does. */
const rows: readonly (readonly [name: RegExp, need: string])[] = [
  [/^(math|common)\//, "the math library"],
  [/^execute\/gegl-(gamma-2-2-to-linear|rgb-gamma-u8-to-ragabaf)$/, "the math library"],
  [/^execute\/(image-attributes|image-read-2d|image-write-2d|sampler)$/, "images"],
  [/^(darktable|ffmpeg|x264)\//, "images and the math library"],
  [/^kernels\/arithmetic$/, "the math library"],
  [/^kernels\/(sampling|imageAccess)$/, "images"],
  [/^kernels\/printing$/, "printf"],
  [/^kernels\/recursion$/, "calls with a stack"],
  [/^kernels\/subgroups$/, "subgroup operations"],
  [/^kernels\/matrices$/, "matrix products"],
];

/** Why a module is pending for our compiler, if it is. `SPV2GEN_RUN_PENDING` runs everything. */
export function whyPending(name: string): string | undefined {
  const need = rows.find(([pattern]) => pattern.test(name))?.[1];
  return need === undefined || process.env.SPV2GEN_RUN_PENDING ? undefined : `needs ${need}`;
}
