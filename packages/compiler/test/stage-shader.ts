import { moduleText } from "../../translator/test/module-text.ts";

/** An id, without its `%`; a number is a constant of `u32`. */
type Operand = string | number;

type Constant = number | readonly Constant[];

const idOf = (operand: Operand) => (typeof operand === "number" ? `%u32_${operand}` : `%${operand}`);
const capabilities = [
  "Shader",
  "Geometry",
  "Tessellation",
  "Float64",
  "ClipDistance",
  "CullDistance",
  "DrawParameters",
];
const laterCapabilities = ["MultiView", "GeometryStreams", "ShaderViewportIndex", "ShaderLayer", "TransformFeedback"];

/** Writes the text of one graphics stage. Types have the names that `moduleText` knows. */
export class Shader {
  readonly #model: string;
  readonly #modes: readonly string[];
  readonly #declarations: string[] = [];
  readonly #body: string[] = [];
  readonly #variables = new Map<string, { storage: string; type: string }>();
  readonly #members = new Map<string, readonly string[]>();
  readonly #declared = new Set<string>();

  constructor(model: string, ...modes: string[]) {
    this.#model = model;
    this.#modes = modes;
  }

  #declare(name: string, declaration: string) {
    if (!this.#declared.has(name)) this.#declarations.push(`%${name} = ${declaration}`);
    this.#declared.add(name);
    return name;
  }
  #pointer = (storage: string, type: string) =>
    this.#declare(`to${storage}${type}`, `OpTypePointer ${storage} %${type}`);

  array(type: string, length: number) {
    this.#members.set(`${type}By${length}`, [type]);
    return this.#declare(`${type}By${length}`, `OpTypeArray %${type} %u32_${length}`);
  }
  /** Each member is a type and its decorations. */
  block(name: string, ...members: (readonly [string, ...string[]])[]) {
    this.#members.set(
      name,
      members.map(([type]) => type),
    );
    this.#declarations.push(`OpDecorate %${name} Block`);
    members.forEach(([, ...decorations], index) =>
      this.#declarations.push(...decorations.map((each) => `OpMemberDecorate %${name} ${index} ${each}`)),
    );
    return this.#declare(name, `OpTypeStruct ${members.map(([type]) => `%${type}`).join(" ")}`);
  }

  variable(storage: string, type: string, ...decorations: string[]) {
    const name = `variable${this.#variables.size}`;
    this.#variables.set(name, { storage, type });
    this.#declarations.push(...decorations.map((each) => `OpDecorate %${name} ${each}`));
    return this.#declare(name, `OpVariable %${this.#pointer(storage, type)} ${storage}`);
  }
  /** An output that starts with a constant: a number, or a list of such constants. */
  initialized(type: string, value: Constant, ...decorations: string[]) {
    const constant = (of: string, part: Constant): string =>
      typeof part === "number"
        ? idOf(part)
        : `%${this.#declare(`${of}Of${part.flat().join("n")}`, `OpConstantComposite %${of} ${part.map((each) => constant(this.#members.get(of)?.[0] ?? "u32", each)).join(" ")}`)}`;
    const first = constant(type, value);
    const name = this.output(type, ...decorations);
    this.#declarations.push(`${this.#declarations.pop()} ${first}`);
    return name;
  }
  input = (type: string, ...decorations: string[]) => this.variable("Input", type, ...decorations);
  output = (type: string, ...decorations: string[]) => this.variable("Output", type, ...decorations);
  builtIn = (name: string, type = "u32") => this.load(this.input(type, `BuiltIn ${name}`));

  do(opcode: string, ...operands: Operand[]) {
    this.#body.push(`Op${opcode} ${operands.map(idOf).join(" ")}`);
  }
  make(opcode: string, type: string, ...operands: Operand[]) {
    const name = `value${this.#body.length}`;
    this.#body.push(`%${name} = Op${opcode} %${type} ${operands.map(idOf).join(" ")}`);
    return name;
  }
  add = (a: Operand, b: Operand) => this.make("IAdd", "u32", a, b);
  times = (a: Operand, b: Operand) => this.make("IMul", "u32", a, b);
  modulo = (a: Operand, b: Operand) => this.make("UMod", "u32", a, b);
  float = (a: Operand) => this.make("ConvertUToF", "f32", a);
  whole = (a: Operand) => this.make("ConvertFToU", "u32", a);
  words = (...parts: Operand[]) => this.make("CompositeConstruct", `u32x${parts.length}`, ...parts);

  #chain(variable: string, indices: readonly Operand[]): [pointer: string, type: string] {
    const { storage, type: whole } = this.#variables.get(variable)!;
    const type = indices.reduce<string>((outer, index) => {
      const members = this.#members.get(outer) ?? [outer.split("x")[0]!];
      return members[members.length > 1 ? Number(index) : 0]!;
    }, whole);
    return [
      indices.length > 0 ? this.make("AccessChain", this.#pointer(storage, type), variable, ...indices) : variable,
      type,
    ];
  }
  load(variable: string, ...indices: Operand[]) {
    const [pointer, type] = this.#chain(variable, indices);
    return this.make("Load", type, pointer);
  }
  store(value: Operand, variable: string, ...indices: Operand[]) {
    this.do("Store", this.#chain(variable, indices)[0], value);
  }

  #labels = (count: number) => Array.from({ length: count }, (_, index) => `label${this.#body.length}n${index}`);
  #enter = (label: string) => this.#body.push(`%${label} = OpLabel`);

  when(condition: string, body: () => void) {
    const [yes, after] = this.#labels(2) as [string, string];
    this.#body.push(`OpSelectionMerge %${after} None`);
    this.do("BranchConditional", condition, yes, after);
    this.#enter(yes);
    body();
    this.do("Branch", after);
    this.#enter(after);
  }
  repeat(count: Operand, body: (index: string) => void) {
    const counter = this.variable("Private", "u32");
    const [test, inside, latch, after] = this.#labels(4) as [string, string, string, string];
    this.store(0, counter);
    this.do("Branch", test);
    this.#enter(test);
    const index = this.load(counter);
    const goesOn = this.make("ULessThan", "bool", index, count);
    this.#body.push(`OpLoopMerge %${after} %${latch} None`);
    this.do("BranchConditional", goesOn, inside, after);
    this.#enter(inside);
    body(index);
    this.do("Branch", latch);
    this.#enter(latch);
    this.store(this.add(index, 1), counter);
    this.do("Branch", test);
    this.#enter(after);
  }

  get text() {
    const lines = [
      "; Version: 1.5",
      "OpMemoryModel Logical GLSL450",
      `OpEntryPoint ${this.#model} %main "main" ${[...this.#variables.keys()].map(idOf).join(" ")}`,
      ...this.#modes.map((mode) => `OpExecutionMode %main ${mode}`),
      ...this.#declarations,
      "%main = OpFunction %void None %fn_void",
      "%entry = OpLabel",
      ...this.#body,
      "OpReturn",
      "OpFunctionEnd",
    ];
    return moduleText(lines.join("\n"), [...capabilities, ...laterCapabilities]);
  }
}

export function shader(model: string, modes: readonly string[], write: (shader: Shader) => void) {
  const made = new Shader(model, ...modes);
  write(made);
  return made.text;
}
