/** Recognises what people pass by mistake, to say what it is and which tool turns it into SPIR-V. */
import { decodeText, refuse } from "@spv2gen/stage";

const sniffedBytes = 1 << 16;
const fromOpenCl = "clang -c --target=spirv64 -O2 FILE.cl -o FILE.spv";

const formats: readonly (readonly [pattern: RegExp, advice: string])[] = [
  [/^(BC\xC0\xDE|\xDE\xC0.\v)/, "LLVM bitcode, not SPIR-V; convert it with `llvm-spirv FILE.bc -o FILE.spv`"],
  [/^\x7FELF/, "an ELF file, not SPIR-V; `spv2gen run` and `spv2gen dis` take a compiled binary"],
  [/^!<arch>\n/, "an archive, not SPIR-V; `spv2gen run` and `spv2gen dis` take a fat binary"],
  [/^DXBC/, "a compiled DirectX shader, not SPIR-V; compile its source with `dxc -spirv`"],
  [/^119734787 /, "llvm-spirv's text format, not SPIR-V assembly; convert it with `llvm-spirv -to-binary`"],
  [/^\s?\/\/[ \t]*\.(device|kernel)\s/m, "machine assembly, not SPIR-V; make a binary of it with `spv2gen asm FILE`"],
  [
    /^[^;"\r\n]*@(compute|vertex|fragment)\s+[@f]/m,
    "WGSL source, not SPIR-V; convert it with `naga FILE.wgsl FILE.spv`",
  ],
  [/^[^;"\r\n]*#\s*version\s+\d/m, "GLSL source, not SPIR-V; compile it with `glslang -V FILE -o FILE.spv`"],
  [
    /^(target\s(triple|datalayout)\s=|define\s[^@\r\n]*@)/m,
    "LLVM IR text, not SPIR-V; convert it with `llvm-as FILE.ll` and then `llvm-spirv FILE.bc`",
  ],
  [
    /^[^;"\r\n]*(\b(__)?kernel\s+(void|__attribute__)\b|#\s*pragma\s+OPENCL|\b__global\s)/m,
    `OpenCL C source, not SPIR-V; compile it with \`${fromOpenCl}\``,
  ],
  [/^[^;"\r\n]*(\[numthreads\b|:\s*SV_[A-Z])/m, "HLSL source, not SPIR-V; compile it with `dxc -spirv`"],
  [
    /^[^;"\r\n]*(\bvoid\s+main\s*\(|\blayout\s*\()/m,
    "GLSL source, not SPIR-V; compile it with `glslang -V FILE -o FILE.spv`",
  ],
  [
    /^[ \t]*(#[ \t]*(include|define|if|pragma)|\/\*|(\w+[ \t*]+){1,8}\w+[ \t]*\([^()]*\)\s*\{)/m,
    `source code in a language like C, not SPIR-V; compile OpenCL C with \`${fromOpenCl}\`, or GLSL with \`glslang -V\``,
  ],
];

/** Refuses the bytes if they are empty or in a format that we recognise; otherwise returns. */
export function refuseForeignFormat(bytes: Uint8Array): void {
  if (bytes.length === 0) refuse("invalid", "the input is empty");
  // This names UTF-16.
  decodeText(bytes.subarray(0, sniffedBytes));
  const start = Array.from(bytes.subarray(0, sniffedBytes), (byte) => String.fromCharCode(byte)).join("");
  const format = formats.find(([pattern]) => pattern.test(start));
  if (format !== undefined) refuse("invalid", `this is ${format[1]}`);
}
