/** Writes a kernel that uses the motion estimation extension, with operands that each launch chooses. */
import type { Argument, Launch } from "@spv2gen/simulator";
import { kernelText } from "../extensions/kernel-text.ts";

const extension = "SPV_INTEL_device_side_avc_motion_estimation";
export const lanes = 16;
/** A source, and two pairs of references. */
const imageCount = 5;
const orderedSeeds = 8;

export const image = (): Argument => ({
  kind: "image",
  type: "image_2d",
  size: [16, 16],
  order: "r",
  channelType: "unorm_int8",
  data: new Uint8Array(256),
});

/** A launch, and what it has stored once it has run. */
export type MediaLaunch = Launch & { readonly results: () => BigUint64Array | Int32Array };

/** A generator of 32-bit words. */
function wordsFrom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    return (mixed ^ (mixed >>> 13)) >>> 0;
  };
}

interface Input {
  /** The values that it takes, launch by launch; or the bits that may be set in each word. */
  readonly values: readonly number[] | number;
  readonly varies: boolean;
}

const bitsOf = (type: string): number => Number(/\d+/.exec(type)![0]) * (type.endsWith("x2") ? 2 : 1);

/** Names that start with a capital are those of the extension's types and instructions, without what they all share. */
export class MotionKernel {
  readonly #lines: string[] = [];
  readonly #types = new Set<string>();
  readonly #inputs: Input[] = [];
  readonly #definedLanes: number[] = [];
  /** What each row of the output holds. */
  readonly outputs: string[] = [];
  declarations = "";
  variables = "";

  /** Adds an instruction, and gives its result. */
  line(opcode: string, type: string, ...operands: string[]): string {
    const id = `%v${this.#lines.length}`;
    this.#lines.push(`${id} = ${opcode} ${this.type(type)} ${operands.join(" ")}`);
    return id;
  }
  raw(text: string): void {
    this.#lines.push(text);
  }
  type(name: string): string {
    if (/^[A-Z]/.test(name)) this.#types.add(name);
    return `%${name}`;
  }
  avc(name: string, type: string, ...operands: string[]): string {
    return this.line(`OpSubgroupAvc${name}INTEL`, type, ...operands);
  }

  #row(buffer: string, row: number, varies: boolean): string {
    const start = `%u64_${row * lanes}`;
    const index = varies ? this.line("OpIAdd", "u64", "%id", start) : start;
    return this.line("OpInBoundsPtrAccessChain", "global_u64", buffer, index);
  }
  /** An operand that is read from memory. It is the same in all lanes unless it `varies`. */
  input(type: string, values: Input["values"] = -1, varies = false): string {
    let value = this.line("OpLoad", "u64", this.#row("%in", this.#inputs.push({ values, varies }) - 1, varies));
    if (bitsOf(type) < 64) value = this.line("OpUConvert", `u${bitsOf(type)}`, value);
    return type.endsWith("x2") ? this.line("OpBitcast", type, value) : value;
  }
  /** Stores what an instruction gives. The extension may define that only for the first lanes. */
  show(name: string, type: string, operands: readonly string[], definedLanes: number = lanes): void {
    let value = this.avc(name, type, ...operands);
    if (type.endsWith("x2")) value = this.line("OpBitcast", `u${bitsOf(type)}`, value);
    if (bitsOf(type) < 64) value = this.line("OpUConvert", "u64", value);
    this.#definedLanes.push(definedLanes);
    this.raw(`OpStore ${this.#row("%out", this.outputs.push(name) - 1, true)} ${value}`);
  }
  /** VME images of the kernel's images. */
  images(...places: number[]): string[] {
    return places.map((place) => this.line("OpVmeImageINTEL", "vmeImage", `%image${place}`, "%accelerator"));
  }

  get text(): string {
    const images = Array.from({ length: imageCount }, (_, place) => [`image${place}`, "image"]);
    return kernelText({
      extensions: [extension],
      capabilities: [
        "ImageBasic",
        "LiteralSampler",
        "Groups",
        ...["", "Intra", "Chroma"].map((part) => `SubgroupAvcMotionEstimation${part}INTEL`),
      ],
      declarations: `%image = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly
        %sampler = OpTypeSampler
        %accelerator = OpConstantSampler %sampler None 0 Nearest
        %vmeImage = OpTypeVmeImageINTEL %image
        ${Array.from(this.#types, (name) => `%${name} = OpTypeAvc${name}INTEL`).join("\n")}
        ${this.declarations}`,
      parameters: { ...Object.fromEntries(images), in: "global_u64", out: "global_u64" },
      variables: this.variables,
      body: this.#lines.join("\n"),
    });
  }

  /** One subgroup, with the operands of a seed. */
  launch(seed: number): MediaLaunch {
    const next = wordsFrom(seed);
    const words = this.#inputs.flatMap(({ values, varies }, index) => {
      // Listed values take turns: lane by lane, or else seed by seed and then at random.
      const choose = (turn: number): number[] =>
        typeof values === "number" ? [next() & values, next() & values] : [values[turn % values.length]!, 0];
      const shared = choose(seed < orderedSeeds ? seed + index : next());
      return Array.from({ length: lanes }, (_, lane) => (varies ? choose(seed * lanes + lane) : shared)).flat();
    });
    const output = new BigUint64Array(lanes * this.outputs.length);
    const buffers = [Uint32Array.from(words), output].map((data): Argument => ({ kind: "buffer", data }));
    return {
      global: [lanes],
      local: [lanes],
      arguments: [...Array.from({ length: imageCount }, image), ...buffers],
      results: () =>
        output.map((value, index) => (index % lanes < this.#definedLanes[Math.floor(index / lanes)]! ? value : 0n)),
    };
  }
}
