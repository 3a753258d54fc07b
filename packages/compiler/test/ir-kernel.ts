import type { KernelArgument } from "@spv2gen/ir";
import { loadProgram } from "@spv2gen/simulator";
import { type CompileOptions, compile } from "../src/index.ts";

/** Kernel parameters: `"%out": "int*"`, `"%in": "image2d_t"`, `"%to": "write image2d_t"`, `"%s": "sampler_t"`. */
export type Parameters = Readonly<Record<string, string>>;

function describeArgument(spelling: string): Pick<KernelArgument, "kind" | "typeName"> & { access: string } {
  const [typeName = "", access] = spelling.split(" ").toReversed();
  const kind = typeName.endsWith("*") ? "global" : typeName === "sampler_t" ? "sampler" : "image";
  return { kind, typeName, access: access ?? (kind === "image" ? "read" : "readwrite") };
}

/** IR text for a kernel whose body may use `%id`, its global id. Kernels of one module need different numbers. */
export function kernelText(parameters: Parameters, body: string, number = 0): string {
  const described = Object.values(parameters).map(describeArgument);
  const signature = Object.keys(parameters).map(
    (name, index) => `${described[index]!.kind === "global" ? "ptr addrspace(1)" : "i64"} ${name}`,
  );
  const args = described.map(
    ({ kind, typeName, access }) =>
      `!{!"kind:", !"${kind}", !"name:", !"", !"typeName:", !"${typeName}", !"bytes:", i64 8, !"alignment:", i64 4, !"access:", !"${access}", !"qualifiers:", !{}}`,
  );
  const pieces = described.map((_, index) => `!{!"argument:", i64 ${index}, !"offset:", i64 0}`);
  return `
define spir_kernel void @k${number}(${signature.join(", ")}) !kernel !${number} {
entry:
  %id = call i32 @GenISA_DCL_SystemValue.GlobalId.i32()
  ${body}
  ret void
}
!${number} = !{!"arguments:", !{${args.join(", ")}}, !"pieces:", !{${pieces.join(", ")}}}
`;
}

/** Stores a value in this work-item's 16 bytes of `%out`. */
export const output = (typedValue: string): string => `
  %id64 = zext i32 %id to i64
  %offset = shl i64 %id64, 4
  %mine = getelementptr i8, ptr addrspace(1) %out, i64 %offset
  store ${typedValue}, ptr addrspace(1) %mine, align 4`;

export type Options = Partial<CompileOptions>;

export const configurations: readonly Options[] = [{}, { simd: 16, registerBudget: 1 }, { optimize: false }];

export const compiled = (input: string | Uint8Array, options: Options = {}) =>
  compile(input, { device: "bmg", verify: true, ...options }).output;
export const loaded = (input: string | Uint8Array, options?: Options) => loadProgram(compiled(input, options));
export const assembly = (input: string) => new TextDecoder().decode(compiled(input, { emit: "asm" }));
