import { Decoration, SpvOp, opcodeName } from "@spv2gen/headers";
import { stringAt } from "../binary/words.ts";
import type { ParsedInstruction } from "./instruction-parser.ts";
import { floatFormat } from "./number-type.ts";
import { declaredNumberType } from "./operand-grammar.ts";

const longestName = 256;
const integerNames: Readonly<Record<number, string>> = { 8: "char", 16: "short", 32: "int", 64: "long" };
const glslBuiltIns =
  /^(Position|Point(Size|Coord)|(Clip|Cull)Distance|(Vertex|Instance)(Id|Index)|(Primitive|Invocation|Sample|Workgroup|(Local|Global)Invocation)Id|Layer|ViewportIndex|Tess(Level(Outer|Inner)|Coord)|PatchVertices|Frag(Coord|Depth)|FrontFacing|Sample(Position|Mask)|HelperInvocation|NumWorkgroups|WorkgroupSize|LocalInvocationIndex|BaseInstance)$/;
const kernelBuiltIns =
  /^(WorkDim|Global(Size|Offset|LinearId)|EnqueuedWorkgroupSize|Subgroup(Size|MaxSize|Id|LocalInvocationId)|Num(Enqueued)?Subgroups)$/;

/** One underscore for each byte that an id cannot hold. */
function sanitize(name: string): string {
  return name.replaceAll(/\W/gu, (character) => "_".repeat(new TextEncoder().encode(character).length)) || "_";
}

function builtInName(name: string): string | undefined {
  if (glslBuiltIns.test(name)) return `gl_${name.replace("Workgroup", "WorkGroup").replace(/Id$/, "ID")}`;
  if (/^Subgroup..Mask$/.test(name)) return `${name}KHR`;
  return kernelBuiltIns.test(name) ? name : undefined;
}

/** The names that `spirv-dis` gives ids: from `OpName`, from built-ins, and from what types and constants are. */
export class FriendlyNames {
  readonly #names = new Map<number, string>();
  /** Every name in use, with the next suffix to try when it is wanted again. */
  readonly #nextSuffix = new Map<string, number>();

  of(id: number): string {
    return this.#names.get(id) ?? String(id);
  }

  learn(instruction: ParsedInstruction): void {
    const { opcode, words, result, operands } = instruction;
    if (opcode === SpvOp.Name) this.#save(words[1]!, stringAt(words, 2));
    else if (opcode === SpvOp.Decorate && words[2] === Decoration.BuiltIn)
      this.#save(words[1]!, builtInName(operands[2] as string));
    else if (result !== 0) this.#save(result, this.#describe(instruction));
  }

  #describe({ opcode, words, result, operands }: ParsedInstruction): string {
    const [first, second] = operands
      .slice(0, 2)
      .map((operand) => (typeof operand === "number" ? this.of(operand) : operand));
    switch (opcode) {
      case SpvOp.TypeVoid:
        return "void";
      case SpvOp.TypeBool:
        return "bool";
      case SpvOp.TypeInt: {
        const name = integerNames[words[2]!];
        return words[3] === 0 ? `u${name ?? first}` : (name ?? `i${first}`);
      }
      case SpvOp.TypeFloat:
        return floatFormat(declaredNumberType(opcode, words))?.name ?? `fp${first}`;
      case SpvOp.TypeVector:
        return `v${second}${first}`;
      case SpvOp.TypeMatrix:
        return `mat${second}${first}`;
      case SpvOp.TypeArray:
        return `_arr_${first}_${second}`;
      case SpvOp.TypeRuntimeArray:
        return `_runtimearr_${first}`;
      case SpvOp.TypeNodePayloadArrayAMDX:
        return `_payloadarr_${first}`;
      case SpvOp.TypePointer:
        return `_ptr_${first}_${second}`;
      case SpvOp.TypeUntypedPointerKHR:
        return `_ptr_${first}`;
      case SpvOp.TypePipe:
        return `Pipe${first}`;
      case SpvOp.TypeEvent:
      case SpvOp.TypeDeviceEvent:
      case SpvOp.TypeReserveId:
      case SpvOp.TypeQueue:
      case SpvOp.TypePipeStorage:
      case SpvOp.TypeNamedBarrier:
        return opcodeName(opcode).slice("OpType".length);
      case SpvOp.TypeOpaque:
        return `Opaque_${sanitize(stringAt(words, 2))}`;
      case SpvOp.TypeStruct:
        return `_struct_${result}`;
      case SpvOp.ConstantTrue:
        return "true";
      case SpvOp.ConstantFalse:
        return "false";
      case SpvOp.Constant:
        return `${first}_${second!.replaceAll("-", "n")}`;
      default:
        return String(result);
    }
  }

  #save(id: number, suggestion: string | undefined): void {
    if (suggestion === undefined || this.#names.has(id)) return;
    const sanitized = sanitize(suggestion);
    const base = sanitized.length > longestName ? String(id) : sanitized;
    let name = base;
    let suffix = this.#nextSuffix.get(base) ?? 0;
    while (this.#nextSuffix.has(name)) name = `${base}_${suffix++}`;
    this.#nextSuffix.set(name, 0).set(base, suffix);
    this.#names.set(id, name);
  }
}
