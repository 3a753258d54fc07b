/** Where a module's uniforms, images and inputs are, read from its disassembly and so with no help from the translator. */
import { disassemble } from "@spv2gen/reader";

export interface Slot {
  readonly set: number;
  readonly binding: number;
}

export interface UniformPlace extends Slot {
  readonly offset: number;
  /** The bytes from one column to the next, and from one row to the next if that is not a component's size. */
  readonly columnStride: number;
  readonly rowStride: number | undefined;
}

export class Reflection {
  readonly #definitions = new Map<string, string[]>();
  /** By `ID` or `ID MEMBER`, and for decorations the decoration's name after that. */
  readonly #names = new Map<string, string>();
  readonly #decorations = new Map<string, number>();

  constructor(spirv: Uint8Array) {
    const text = disassemble(spirv, { rawIds: true });
    const declarations = text.slice(0, text.indexOf(" = OpFunction "));
    for (const [, id, rest] of declarations.matchAll(/^ *(%\d+) = (.*)$/gm))
      this.#definitions.set(id!, rest!.split(" "));
    for (const [, key, name] of declarations.matchAll(/Op(?:Member)?Name (%[\d ]+) "(.*)"/g))
      this.#names.set(key!, name!);
    for (const [, key, value] of declarations.matchAll(/Op(?:Member)?Decorate (%[\d ]+ [A-Za-z]+) ?(\d*)/g))
      this.#decorations.set(key!, Number(value));
  }

  /** Each with the type that it points to. */
  #variables(...storages: string[]): [id: string, type: string][] {
    return [...this.#definitions]
      .filter(([, [opcode, , storage]]) => opcode === "OpVariable" && storages.includes(storage!))
      .map(([id, [, pointer]]) => [id, this.#definitions.get(pointer!)![2]!]);
  }

  #slotOf(id: string): Slot {
    return {
      set: this.#decorations.get(`${id} DescriptorSet`) ?? 0,
      binding: this.#decorations.get(`${id} Binding`) ?? 0,
    };
  }

  get blocks(): Slot[] {
    return this.#variables("Uniform", "StorageBuffer").map(([id]) => this.#slotOf(id));
  }

  /** Of images and samplers, by name. */
  get images(): [string, Slot][] {
    return this.#variables("UniformConstant").map(([id]) => [this.#names.get(id) ?? id, this.#slotOf(id)]);
  }

  /** Their locations, by name. */
  get inputs(): Map<string, number> {
    const located = this.#variables("Input").filter(([id]) => this.#decorations.has(`${id} Location`));
    return new Map(located.map(([id]) => [this.#names.get(id) ?? id, this.#decorations.get(`${id} Location`)!]));
  }

  /** `path` is as in GLSL, from a block's member: `lights[2].colour`. The push constants have the set -1. */
  uniformPlaces(path: string): UniformPlace[] {
    const steps = path.match(/\w+/g)!;
    return this.#variables("Uniform", "StorageBuffer", "PushConstant").flatMap(([id, block]) => {
      let [type, offset, member] = [block, 0, ""];
      for (const step of steps) {
        const [opcode, ...operands] = this.#definitions.get(type)!;
        if (opcode === "OpTypeStruct") {
          const index = operands.findIndex((_, at) => this.#names.get(`${type} ${at}`) === step);
          if (index < 0) return [];
          member = `${type} ${index}`;
          offset += this.#decorations.get(`${member} Offset`)!;
          type = operands[index]!;
        } else {
          offset += Number(step) * this.#decorations.get(`${type} ArrayStride`)!;
          type = operands[0]!;
        }
      }
      const stride = this.#decorations.get(`${member} MatrixStride`) ?? 0;
      const isRowMajor = this.#decorations.has(`${member} RowMajor`);
      const slot = this.#definitions.get(id)![2] === "PushConstant" ? { set: -1, binding: 0 } : this.#slotOf(id);
      return [{ ...slot, offset, columnStride: isRowMajor ? 0 : stride, rowStride: isRowMajor ? stride : undefined }];
    });
  }
}
