/** The grammar as uniform tables: the opcodes, each operand kind's enumerants, and each extended instruction set. */
import { readFileSync } from "node:fs";
import { type Enumerant, type Grammar, type Instruction, type Operand, readGrammar } from "./khronos.ts";

export interface Row {
  readonly name: string;
  readonly value: number;
  operands: readonly Operand[];
  readonly aliases: string[];
  readonly capabilities: readonly string[];
  readonly extensions: string[];
  readonly version: string | undefined;
  readonly class?: string | undefined;
}

export interface Table {
  readonly name: string;
  readonly rows: Row[];
}

export interface EnumKind extends Table {
  readonly isMask: boolean;
}

export interface InstructionSet extends Table {
  /** A final `*` stands for any version. */
  readonly importName: string;
}

export interface Model {
  readonly revision: string;
  readonly opcodes: Table;
  readonly plainKinds: readonly string[];
  readonly enumKinds: readonly EnumKind[];
  readonly sets: readonly InstructionSet[];
}

const setFiles: readonly (readonly [name: string, importName: string, file: string])[] = [
  ["OpenClStd", "OpenCL.std", "opencl.std.100"],
  ["GlslStd450", "GLSL.std.450", "glsl.std.450"],
  ["AmdGcnShader", "SPV_AMD_gcn_shader", "spv-amd-gcn-shader"],
  ["AmdShaderBallot", "SPV_AMD_shader_ballot", "spv-amd-shader-ballot"],
  [
    "AmdExplicitVertexParameter",
    "SPV_AMD_shader_explicit_vertex_parameter",
    "spv-amd-shader-explicit-vertex-parameter",
  ],
  ["AmdTrinaryMinMax", "SPV_AMD_shader_trinary_minmax", "spv-amd-shader-trinary-minmax"],
  ["LegacyDebug", "DebugInfo", "debuginfo"],
  ["OpenClDebug", "OpenCL.DebugInfo.100", "opencl.debuginfo.100"],
  ["ShaderDebug", "NonSemantic.Shader.DebugInfo.*", "nonsemantic.shader.debuginfo"],
  ["DebugPrintf", "NonSemantic.DebugPrintf", "nonsemantic.debugprintf"],
  ["DebugBreak", "NonSemantic.DebugBreak", "nonsemantic.debugbreak"],
  ["ClspvReflection", "NonSemantic.ClspvReflection.*", "nonsemantic.clspvreflection"],
];

function rowOf(source: Instruction | Enumerant, renameKind: (kind: string) => string): Row {
  const own =
    "opname" in source
      ? { name: source.opname, value: source.opcode, operands: source.operands, class: source.class }
      : { name: source.enumerant, value: Number(source.value), operands: source.parameters };
  return {
    ...own,
    operands: (own.operands ?? []).map((operand) => ({ ...operand, kind: renameKind(operand.kind) })),
    aliases: source.aliases ?? [],
    capabilities: source.capabilities ?? [],
    extensions: source.extensions ?? [],
    version: source.version,
  };
}

/** The debug sets each declare kinds under the same names, so a set's own kinds take its name as a prefix. */
function tablesOf(grammar: Grammar, prefix: string): { rows: Row[]; kinds: EnumKind[] } {
  const declared = (grammar.operand_kinds ?? []).filter((kind) => kind.enumerants !== undefined);
  const rename = (name: string): string =>
    prefix !== "" && declared.some(({ kind }) => kind === name) ? prefix + name.replace(/^Debug/, "") : name;
  return {
    rows: grammar.instructions.map((instruction) => rowOf(instruction, rename)),
    kinds: declared.map(({ kind, category, enumerants }) => ({
      name: rename(kind),
      isMask: category === "BitEnum",
      rows: enumerants!.map((enumerant) => rowOf(enumerant, rename)),
    })),
  };
}

function parseOperand(text: string): Operand {
  const [, kind, quantifier] = /^(\w+)([?*])?$/.exec(text)!;
  return quantifier === undefined ? { kind: kind! } : { kind: kind!, quantifier: quantifier as "?" | "*" };
}

function addPreviewRows(tables: readonly Table[]): void {
  const lines = readFileSync(new URL("preview.tsv", import.meta.url), "utf8").split("\n");
  for (const line of lines.filter((text) => /^\w/.test(text))) {
    const [suffix, kind, number, name = "", needs, operands] = line.split("\t");
    const extension = `SPV_INTEL_${suffix}`;
    const { rows } = tables.find((table) => table.name === kind)!;
    const sameName = rows.find((row) => row.name === name || row.aliases.includes(name));
    const sameValue = rows.find((row) => row.value === Number(number));
    if (sameName !== undefined && sameName !== sameValue) throw new Error(`${name} is already ${sameName.value}`);
    if (sameValue === undefined) {
      rows.push({
        name,
        value: Number(number),
        operands: operands?.split(" ").map(parseOperand) ?? [],
        aliases: [],
        capabilities: needs ? [needs] : [],
        extensions: [extension],
        version: "None",
      });
      continue;
    }
    if (sameName === undefined) sameValue.aliases.push(name);
    else if (operands !== undefined) sameValue.operands = operands.split(" ").map(parseOperand);
    if (!sameValue.extensions.includes(extension)) sameValue.extensions.push(extension);
  }
}

export function loadModel(): Model {
  const core = readGrammar("spirv.core");
  const { rows, kinds: enumKinds } = tablesOf(core, "");
  const opcodes = { name: "Op", rows };
  addPreviewRows([opcodes, ...enumKinds]);
  const sets = setFiles.map(([name, importName, file]) => {
    const tables = tablesOf(readGrammar(`extinst.${file}`), name);
    enumKinds.push(...tables.kinds);
    return { name, importName, rows: tables.rows };
  });
  const plainKinds = core.operand_kinds!.filter((kind) => kind.enumerants === undefined).map(({ kind }) => kind);
  return {
    revision: `${core.major_version}.${core.minor_version} revision ${core.revision}`,
    opcodes,
    plainKinds: [...plainKinds, "Word"],
    enumKinds,
    sets,
  };
}
