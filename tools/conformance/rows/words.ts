/** Kernels and compute shaders in IR text, on buffers of words. */
import { parseModule, printModule } from "@spv2gen/ir";
import { type Opcode, type Device, type Instruction, decode } from "@spv2gen/machine";
import { readZebin } from "@spv2gen/binary/read";
import { type Descriptor, loadProgram } from "@spv2gen/simulator";
import { type ResourceKind, type ShaderResource } from "@spv2gen/stage";

/** What reaches the buffers: a kernel's global pointers, or a shader's descriptors. */
export type Host = "kernel" | "shader";

const pointerOf = (host: Host): string => `ptr addrspace(${host === "kernel" ? 1 : 5})`;

interface Extras {
  readonly globals?: string;
  /** A shader's resources after its two buffers. */
  readonly more?: readonly ResourceKind[];
}

/** The line that defines `!0` as a compute shader's `!kernel`. */
function shaderDescription(items: number, kinds: readonly ResourceKind[]): string {
  const module = parseModule("define spir_kernel void @main() {\nentry:\nret void\n}");
  const resources = kinds.map((kind, binding): ShaderResource => ({ kind, name: "", set: 0, binding, count: 1 }));
  const main = module.functions[0]!;
  const shader = { stage: "compute", resources, keepsDenormals: false } as const;
  main.kernel = { ...main.kernel!, requiredGroupSize: [items, 1, 1], shader };
  return /^!0 = .*/m.exec(printModule(module))![0];
}

/**
 * The body has `%data` and `%out`, its local id in `%id`, and in `%own` the address of its 16 bytes of `%out`.
 * `PTR` stands for those pointers' type.
 */
export function wordsText(host: Host, items: number, body: string, { globals = "", more = [] }: Extras = {}): string {
  const buffers = ["data", "out"];
  const parameters = host === "kernel" ? buffers.map((name) => `PTR %${name}`) : [];
  const bindings = buffers.map((name, index) => `%${name} = call PTR @GenISA_GetBufferPtr.${index}(i32 0)`);
  const text = `${globals}
    define spir_kernel void @main(${parameters.join(", ")}) ${host === "shader" ? "!kernel !0" : ""} {
    entry:
      ${host === "shader" ? bindings.join("\n") : ""}
      %id = call i32 @GenISA_DCL_SystemValue.LocalId()
      %ownOffset = shl i32 %id, 4
      %own = getelementptr i8, PTR %out, i32 %ownOffset
      ${body}
      ret void
    }`;
  const description =
    host === "shader" ? shaderDescription(items, [...buffers.map((): ResourceKind => "storage-buffer"), ...more]) : "";
  return printModule(parseModule(`${text.replaceAll("PTR", pointerOf(host))}\n${description}`));
}

const resultWords = 4;

/** Runs one work-group. `data` changes in place. Gives each work-item's words of `%out`, which start as zeros. */
export function runWords(
  binary: Uint8Array,
  host: Host,
  items: number,
  data: Uint32Array,
  more: readonly Descriptor[] = [],
): number[][] {
  const out = new Uint32Array(items * resultWords);
  const buffers = [data, out].map((words) => ({ kind: "buffer", data: words }) as const);
  const loaded = loadProgram(binary);
  if (host === "kernel") loaded.run({ global: [items], local: [items], arguments: buffers });
  else
    loaded.dispatch({
      groups: [1],
      descriptors: [...buffers.map((buffer, binding) => ({ ...buffer, set: 0, binding })), ...more],
    });
  return Array.from({ length: items }, (_, item) => [...out.subarray(item * resultWords, (item + 1) * resultWords)]);
}

export const scatteredWords = (length: number): Uint32Array =>
  Uint32Array.from({ length }, (_, index) => Math.imul(index + 1, 0x9e3779b1));

/** The only kernel's instructions that have one of these opcodes. */
export const instructionsOf = (binary: Uint8Array, device: Device, ...opcodes: Opcode[]): Instruction[] =>
  decode(readZebin(binary).kernels[0]!.code, device).filter(({ opcode }) => opcodes.includes(opcode));
