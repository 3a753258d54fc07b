/**
 * Makes a whole module of a fragment of assembly, so that a test shows only what it is about. Lines go to their
 * sections; functions that a `; run:` or `; export:` line names are exported; and these ids declare themselves:
 * `%u32`, `%f16x4`, `%bool`, `%void`; `%u32_7`, `%f32_m1p5` (-1.5); `%global_u32`; `%fn_RESULT_PARAMETER...`.
 */
const storage: Record<string, string> = {
  private: "Function",
  global: "CrossWorkgroup",
  constant: "UniformConstant",
  local: "Workgroup",
  generic: "Generic",
  input: "Input",
};

function declarationOf(name: string): string | undefined {
  let match;
  if (name === "void") return "OpTypeVoid";
  if (name === "bool") return "OpTypeBool";
  if ((match = /^u(\d+)$/.exec(name))) return `OpTypeInt ${match[1]} 0`;
  if ((match = /^f(\d+)$/.exec(name))) return `OpTypeFloat ${match[1]}`;
  if ((match = /^([uf]\d+|bool)x(\d+)$/.exec(name))) return `OpTypeVector %${match[1]} ${match[2]}`;
  if ((match = /^([uf]\d+)_(m?[\dp]+)$/.exec(name)))
    return `OpConstant %${match[1]} ${match[2]!.replace("m", "-").replace("p", ".")}`;
  if (name.startsWith("fn_")) {
    const types = name.slice(3).match(/(?:(?:private|global|constant|local|generic)_)*[^_]+/g)!;
    return `OpTypeFunction ${types.map((type) => `%${type}`).join(" ")}`;
  }
  const [space = "", ...pointee] = name.split("_");
  return storage[space] && pointee.length > 0 ? `OpTypePointer ${storage[space]} %${pointee.join("_")}` : undefined;
}

const sections = [
  /^Op(Conditional)?Capability/,
  /^Op(Conditional)?Extension/,
  /OpExtInstImport/,
  /^OpMemoryModel/,
  /^Op(Conditional)?EntryPoint/,
  /^OpExecutionMode/,
  /OpString/,
  /^OpName/,
  /^Op(Member|Group)?Decorate|OpDecorationGroup/,
];

export const kernelCapabilities: readonly string[] =
  `Addresses Linkage Kernel Int8 Int16 Int64 Float16 Float64 Vector16 GenericPointer ImageBasic
  Image1D ImageReadWrite ImageMipmap LiteralSampler Groups Pipes DeviceEnqueue GroupNonUniformVote
  GroupNonUniformBallot GroupNonUniformShuffle GroupNonUniformShuffleRelative GroupNonUniformArithmetic
  GroupNonUniformClustered GroupNonUniformQuad`.split(/\s+/);

export function moduleText(fragment: string, capabilities: readonly string[]): string {
  const exported = new Set(Array.from(fragment.matchAll(/^\s*; (?:run: @|export: )(\w+)/gm), (match) => match[1]));
  const lines = [
    ...capabilities.map((capability) => `OpCapability ${capability}`),
    '%cl = OpExtInstImport "OpenCL.std"',
    fragment.includes("OpMemoryModel") ? "" : "OpMemoryModel Physical64 OpenCL",
    ...Array.from(exported, (name) => `OpDecorate %${name} LinkageAttributes "${name}" Export`),
    ...fragment.split("\n").map((line) => line.trim()),
  ].filter((line) => line !== "" && !line.startsWith(";"));
  const defined = new Set(lines.map((line) => /^%(\w+) =/.exec(line)?.[1]));
  const head = sections.map((): string[] => []);
  const globals: string[] = [];
  const functions: string[] = [];
  const declareUsed = (line: string): void => {
    for (const [, name] of line.replace(/".*"/, "").matchAll(/%(\w+)/g)) {
      const declaration = defined.has(name) ? undefined : declarationOf(name!);
      if (declaration === undefined) continue;
      defined.add(name);
      declareUsed(declaration);
      globals.push(`%${name} = ${declaration}`);
    }
  };
  for (const line of lines) {
    declareUsed(line);
    const section = head[sections.findIndex((pattern) => pattern.test(line))];
    const isInFunction = line.includes("= OpFunction ") || (functions.at(-1) ?? "OpFunctionEnd") !== "OpFunctionEnd";
    (section ?? (isInFunction ? functions : globals)).push(line);
  }
  return [...head.flat(), ...globals, ...functions].join("\n");
}
