/** Vectors of pointers. A component that is masked off holds a null pointer, so using it would fault. */
import { type ExtensionCase, input, output, updated } from "../case.ts";
import { kernelText } from "../kernel-text.ts";
import { noise, range } from "../lanes.ts";

const items = 24;
const cells = range(4 * items);
const places = Uint32Array.from(cells, (cell) => (cell * 7) % cells.length);
const table = Uint32Array.from(cells, noise);
const isEnabled = (cell: number): boolean => places[cell]! % 3 !== 0;

const splat = (type: string, value: string): string => `OpCompositeConstruct %${type} ${`%${value} `.repeat(4)}`;

export const cases: readonly ExtensionCase[] = [
  {
    name: "gather, scatter, and arithmetic on the pointers",
    source: kernelText({
      extensions: ["SPV_INTEL_masked_gather_scatter"],
      capabilities: ["MaskedGatherScatterINTEL"],
      version: 4,
      declarations: `%pointers = OpTypeVector %global_u32 4
        %generics = OpTypeVector %generic_u32 4
        %nulls = OpConstantNull %pointers
        %zeros = OpConstantNull %u32x4`,
      parameters: {
        table: "global_u32",
        places: "global_u32x4",
        got: "global_u32x4",
        put: "global_u32",
        gaps: "global_u32x4",
      },
      variables: "%kept = OpVariable %private_pointers Function",
      body: `%placesOwn = OpPtrAccessChain %global_u32x4 %places %id
        %at = OpLoad %u32x4 %placesOwn
        %threes = ${splat("u32x4", "u32_3")}
        %rests = OpUMod %u32x4 %at %threes
        %wanted = OpINotEqual %boolx4 %rests %zeros
        %bases = ${splat("pointers", "table")}
        %everywhere = OpPtrAccessChain %pointers %bases %at
        %some = OpSelect %pointers %wanted %everywhere %nulls
        OpStore %kept %some
        %loaded = OpLoad %pointers %kept
        %mask = OpPtrNotEqual %boolx4 %loaded %nulls
        %generic = OpPtrCastToGeneric %generics %loaded
        %gathered = OpMaskedGatherINTEL %u32x4 %generic 4 %mask %u32_99
        %gotOwn = OpPtrAccessChain %global_u32x4 %got %id
        OpStore %gotOwn %gathered
        %targets = OpInBoundsPtrAccessChain %pointers %put %at
        %addresses = OpConvertPtrToU %u64x4 %targets
        %words = OpBitcast %u32x8 %addresses
        %recast = OpBitcast %pointers %words
        OpMaskedScatterINTEL %gathered %recast 0 %mask
        %tableAddresses = OpBitcast %u64x4 %everywhere
        %converted = OpConvertUToPtr %pointers %tableAddresses
        %gap = OpPtrDiff %u32x4 %converted %bases
        %gapsOwn = OpPtrAccessChain %global_u32x4 %gaps %id
        OpStore %gapsOwn %gap`,
    }),
    launch: () => ({
      global: [items],
      arguments: [
        input(table),
        input(places),
        output(places.map((place, cell) => (isEnabled(cell) ? table[place]! : 99))),
        updated(
          new Uint32Array(cells.length),
          table.map((word, place) => (place % 3 === 0 ? 0 : word)),
        ),
        output(places),
      ],
    }),
  },
];
