import { randomFrom } from "../../random.ts";
import { type ExtensionCase, input, output } from "../case.ts";
import { elementwiseText } from "../kernel-text.ts";
import { listOf, usesIf } from "../matrices.ts";

const items = 32;
const signs = { SDot: [true, true], UDot: [false, false], SUDot: [true, false] } as const;
const names = Object.keys(signs) as (keyof typeof signs)[];

function bytesOf(numbers: readonly bigint[], bits: number): Uint8Array {
  return Uint8Array.from(
    numbers.flatMap((number) => listOf(bits / 8, (byte) => Number((number >> BigInt(8 * byte)) & 255n))),
  );
}

interface Shape {
  readonly bits: number;
  readonly length: number;
  readonly resultBits: number;
  readonly packed?: boolean;
  /** SPIR-V 1.6 has the instructions without the extension. */
  readonly inCore?: boolean;
}

/** The saturating forms are undefined if the dot product itself overflows, so their factors are `%p` and `%q`, which are small enough. */
function dots({ bits, length, resultBits, packed = false, inCore = false }: Shape): ExtensionCase {
  const factor = packed ? "u32" : `u${bits}x${length}`;
  const sum = `u${resultBits}`;
  const format = packed ? "PackedVectorFormat4x8Bit" : "";
  const stored = length === 3 ? 4 : length;
  return {
    name: `${packed ? "packed" : factor}-to-${sum}${inCore ? "-core" : ""}`,
    source: elementwiseText({
      extensions: inCore ? [] : ["SPV_KHR_integer_dot_product"],
      ...(inCore && { version: 6 }),
      capabilities: ["DotProduct", "DotProductInputAll", "DotProductInput4x8Bit", "DotProductInput4x8BitPacked"],
      inputs: { a: factor, b: factor, p: factor, q: factor, c: sum },
      outputs: Object.fromEntries(
        names.flatMap((name) => [
          [name, sum],
          [`${name}AccSat`, sum],
        ]),
      ),
      body: names
        .map(
          (name) =>
            `%${name} = Op${name} %${sum} %a %b ${format}\n%${name}AccSat = Op${name}AccSat %${sum} %p %q %c ${format}`,
        )
        .join("\n"),
    }),
    launch() {
      const random = randomFrom(bits + length);
      const word = (): bigint => BigInt(Math.floor(random() * 2 ** 32));
      const edges = (width: number): bigint[] => [0n, 1n, -1n, 1n << BigInt(width - 1), (1n << BigInt(width - 1)) - 1n];
      const draw = (width: number, item: number): bigint =>
        BigInt.asUintN(width, item < items / 2 ? edges(width)[Number(word() % 5n)]! : (word() << 32n) | word());
      const safeBits = Math.min(bits, Math.floor((resultBits - 1 - Math.ceil(Math.log2(length))) / 2));
      const vectors = (width: number): bigint[][] => listOf(items, (item) => listOf(stored, () => draw(width, item)));
      const [a, b, p, q] = [vectors(bits), vectors(bits), vectors(safeBits), vectors(safeBits)];
      const c = listOf(items, (item) => draw(resultBits, item));
      const read = (number: bigint, width: number, signed: boolean): bigint =>
        signed ? BigInt.asIntN(width, number) : number;
      const outputs = names.flatMap((name) => {
        const [first, second] = signs[name];
        const dot = (x: bigint[], y: bigint[]): bigint =>
          listOf(length, (index) => read(x[index]!, bits, first) * read(y[index]!, bits, second)).reduce(
            (s, t) => s + t,
          );
        const least = first ? -(1n << BigInt(resultBits - 1)) : 0n;
        const most = least + (1n << BigInt(resultBits)) - 1n;
        const saturated = listOf(items, (item) => {
          const exact = dot(p[item]!, q[item]!) + read(c[item]!, resultBits, first);
          return exact < least ? least : exact > most ? most : exact;
        });
        return [listOf(items, (item) => dot(a[item]!, b[item]!)), saturated].map((sums) =>
          output(bytesOf(sums, resultBits)),
        );
      });
      const factors = [a, b, p, q].map((numbers) => input(bytesOf(numbers.flat(), bits)));
      return { global: [items], arguments: [...factors, input(bytesOf(c, resultBits)), ...outputs] };
    },
    igcDiffers: () => (bits === 16 ? "IGC takes two 16-bit components for four bytes" : undefined),
    asm: (device) =>
      usesIf(device.hasDp4a && bits === 8, resultBits === 32 && length === 4 ? /dp4a .*\(sat\)/ : "dp4a"),
  };
}

export const cases: readonly ExtensionCase[] = [
  dots({ bits: 8, length: 4, resultBits: 32, packed: true }),
  dots({ bits: 8, length: 4, resultBits: 32, inCore: true }),
  dots({ bits: 8, length: 4, resultBits: 8, packed: true }),
  dots({ bits: 8, length: 3, resultBits: 16 }),
  dots({ bits: 8, length: 16, resultBits: 64 }),
  dots({ bits: 16, length: 2, resultBits: 32 }),
  { ...dots({ bits: 32, length: 4, resultBits: 64 }), slow: true },
  { ...dots({ bits: 64, length: 2, resultBits: 64 }), slow: true },
];
