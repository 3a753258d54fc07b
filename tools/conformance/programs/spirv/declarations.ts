/** What stands before a module's functions. Each thing is declared on first use. */
import type { Data, Storage } from "../program.ts";
import { type Space, type Type, elementOf, i32, partOf, pointer } from "../types.ts";

const capabilityOfType: Readonly<Record<string, string>> = { i8: "Int8", i16: "Int16", f16: "Float16", f64: "Float64" };

/** As a hexadecimal float, which spells every value exactly. */
function floatText(width: number, bits: bigint): string {
  const mantissa = width === 16 ? 10 : width === 32 ? 23 : 52;
  const bias = 2 ** (width - mantissa - 2) - 1;
  const field = Number(BigInt.asUintN(width - 1, bits) >> BigInt(mantissa));
  const significand = BigInt.asUintN(mantissa, bits) | (BigInt(field > 0) << BigInt(mantissa));
  const sign = bits >> BigInt(width - 1) ? "-" : "";
  if (significand === 0n) return `${sign}0x0p+0`;
  const places = significand.toString(2).length - 1;
  const digits = (significand << BigInt(52 - places)).toString(16).slice(1).replace(/0+$/, "");
  const exponent = Math.max(field, 1) - bias - mantissa + places;
  return `${sign}0x1${digits && "."}${digits}p${exponent < 0 ? "" : "+"}${exponent}`;
}

/** The storage classes that are spelled otherwise. */
type Spaces = Readonly<Partial<Record<Space, string>>>;

export class Declarations {
  readonly capabilities: Set<string>;
  readonly decorations: string[] = [];
  readonly lines: string[] = [];
  readonly interfaces: string[] = [];
  readonly #ids = new Map<string, string>();
  readonly #spaces: Spaces;

  constructor(capabilities: readonly string[], spaces: Spaces = {}) {
    this.capabilities = new Set(capabilities);
    this.#spaces = spaces;
  }

  declare(definition: string, name = `c${this.#ids.size}`): string {
    if (!this.#ids.has(definition)) {
      this.#ids.set(definition, `%${name}`);
      this.lines.push(`%${name} = ${definition}`);
    }
    return this.#ids.get(definition)!;
  }

  /** Whether `name` is new. */
  #introduces(name: string): boolean {
    return this.#ids.size < this.#ids.set(name, name).size;
  }

  type(type: Type): string {
    const id = `%${type.name}`;
    if (this.#introduces(id)) this.lines.push(`${id} = ${this.#definitionOf(type)}`);
    return id;
  }

  #definitionOf(type: Type): string {
    if (type.name in capabilityOfType) this.capabilities.add(capabilityOfType[type.name]!);
    switch (type.kind) {
      case "void":
        return "OpTypeVoid";
      case "bool":
        return "OpTypeBool";
      case "int":
        return `OpTypeInt ${type.bits} 0`;
      case "float":
        return `OpTypeFloat ${type.bits}`;
      case "vector":
        if (type.count > 4) this.capabilities.add("Vector16");
        return `OpTypeVector ${this.type(type.element)} ${type.count}`;
      case "array":
        return `OpTypeArray ${this.type(type.element)} ${this.constant(i32, BigInt(type.count))}`;
      case "struct":
        if (type.isPacked) this.decorations.push(`OpDecorate %${type.name} CPacked`);
        return `OpTypeStruct ${type.members.map((member) => this.type(member)).join(" ")}`;
      case "pointer":
        if (type.space === "Generic") this.capabilities.add("GenericPointer");
        return `OpTypePointer ${this.#spaces[type.space] ?? type.space} ${this.type(type.target)}`;
    }
  }

  constant(type: Type, value: Data): string {
    const id = this.type(type);
    if (value === undefined) return this.declare(`OpUndef ${id}`);
    if (typeof value !== "bigint") {
      if (value.every((part) => part === 0n)) return this.declare(`OpConstantNull ${id}`);
      const parts = value.map((part, index) => this.constant(partOf(type, index), part));
      return this.declare(`OpConstantComposite ${id} ${parts.join(" ")}`);
    }
    if (type.kind === "bool") return this.declare(`OpConstant${value ? "True" : "False"} ${id}`);
    const text = type.kind === "float" ? floatText(elementOf(type).bits, value) : value;
    return this.declare(`OpConstant ${id} ${text}`, `${type.name}_${value}`);
  }

  variableText({ space, type, initial }: Omit<Storage, "id" | "isBuffer">): string {
    const initializer = initial === undefined ? "" : ` ${this.constant(type, initial)}`;
    return `OpVariable ${this.type(pointer(space, type))} ${this.#spaces[space] ?? space}${initializer}`;
  }

  global(name: string, storage: Omit<Storage, "id" | "isBuffer">, decoration?: string): string {
    const id = `%${name}`;
    if (this.#introduces(id)) {
      this.lines.push(`${id} = ${this.variableText(storage)}`);
      if (decoration !== undefined) this.decorations.push(`OpDecorate ${id} ${decoration}`);
      this.interfaces.push(id);
    }
    return id;
  }
}
