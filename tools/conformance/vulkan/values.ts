/** The numbers of piglit's test language, as bytes. */
import type { Attribute } from "@spv2gen/simulator";

const arrays = {
  float: Float32Array,
  int: Int32Array,
  uint: Uint32Array,
  double: Float64Array,
  int64_t: BigInt64Array,
  uint64_t: BigUint64Array,
};
type Scalar = keyof typeof arrays;

const prefixes: Readonly<Record<string, Scalar>> = {
  "": "float",
  i: "int",
  u: "uint",
  d: "double",
  i64: "int64_t",
  u64: "uint64_t",
};

export interface Shape {
  readonly scalar: Scalar;
  readonly rows: number;
  readonly columns: number;
}

export function shapeOf(type: string): Shape {
  if (Object.hasOwn(arrays, type)) return { scalar: type as Scalar, rows: 1, columns: 1 };
  const [, prefix, kind, first, second = first] = /^(|i|u|d|i64|u64)(vec|mat)(\d)(?:x(\d))?$/.exec(type) ?? [];
  if (!kind) throw new Error(`the runner does not know the type ${type}`);
  return { scalar: prefixes[prefix!]!, rows: Number(second), columns: kind === "mat" ? Number(first) : 1 };
}

/** As C's `strtod`, which stops at what it cannot read. */
export const floatOf = (word: string): number => Number.parseFloat(word.replace(/inf(inity)?/i, "Infinity"));

function integerOf(word: string): bigint {
  const [, sign, digits] = /^([-+]?)(0x[\da-f]+|\d+)/i.exec(word) ?? [];
  if (!digits) throw new Error(`${word} is not an integer`);
  return sign === "-" ? -BigInt(digits) : BigInt(digits);
}

/** Hexadecimal gives a float's bits. */
export function parseValues(scalar: Scalar, words: readonly string[]): Attribute["data"] {
  const values = new arrays[scalar](words.length);
  const size = values.BYTES_PER_ELEMENT;
  const view = new DataView(values.buffer);
  words.forEach((word, index) => {
    if ((values instanceof Float32Array || values instanceof Float64Array) && !word.startsWith("0x"))
      values[index] = floatOf(word);
    else if (size === 8) view.setBigInt64(index * size, integerOf(word), true);
    else view.setInt32(index * size, Number(BigInt.asIntN(32, integerOf(word))), true);
  });
  return values;
}

/** The columns of `[vertex data]`, each headed `NAME/TYPE/COUNT` or `NAME/TYPE/GLSL_TYPE`, and for a matrix `/COLUMN`. */
export function parseVertexData(
  [header, ...rows]: readonly string[],
  locations: ReadonlyMap<string, number>,
): Attribute[] {
  const cells = rows.map((row) => row.split(/\s+/));
  let end = 0;
  return (header?.split(/\s+/) ?? []).flatMap((title) => {
    const [, name, element = 0, type, size, column = 0] =
      /^(\w+)(?:\[(\d+)\])?\/(\w+)\/(\w+)(?:\/(\d))?$/.exec(title) ?? [];
    const shape = /^\d$/.test(size!) ? { ...shapeOf(type!), rows: Number(size) } : shapeOf(size!);
    const data = parseValues(
      shape.scalar,
      cells.flatMap((row) => row.slice(end, end + shape.rows)),
    );
    end += shape.rows;
    const first = locations.get(name!);
    const step = Math.ceil((shape.rows * data.BYTES_PER_ELEMENT) / 16);
    if (first === undefined) return [];
    return [
      { location: first + step * (Number(element) * shape.columns + Number(column)), components: shape.rows, data },
    ];
  });
}
