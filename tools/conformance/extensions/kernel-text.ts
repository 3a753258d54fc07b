/** Generators of assembly for cases. Types are named as `moduleText` names them: `u32`, `f16x4`, `global_f32`. */

export interface KernelText {
  /** Without `OpExtension` and `OpCapability`. The common capabilities need not be listed. */
  readonly extensions: readonly string[];
  readonly capabilities?: readonly string[];
  /** Decorations, execution modes of `%k`, types, constants and other functions. */
  readonly declarations?: string;
  /** Types by name: `{ out: "global_u32", n: "u32" }` gives `%out` and `%n`. */
  readonly parameters: Readonly<Record<string, string>>;
  /** It starts in the block `%entry`, and may use `%id`, the global id in x as a `u64`. A return is added. */
  readonly body: string;
  /** Its `OpVariable`s, which must start the block. */
  readonly variables?: string;
  readonly subgroupSize?: number;
  /** The minor version of SPIR-V 1. */
  readonly version?: number;
}

/** A module with one kernel, `k`. */
export function kernelText(kernel: KernelText): string {
  const { extensions, capabilities = [], declarations = "", parameters, body, subgroupSize, version } = kernel;
  const types = Object.values(parameters).map((type) => `%${type}`);
  return [
    version === undefined ? "" : `; Version: 1.${version}`,
    ...extensions.map((name) => `OpExtension "${name}"`),
    ...capabilities.map((name) => `OpCapability ${name}`),
    subgroupSize === undefined ? "" : `OpCapability SubgroupDispatch\nOpExecutionMode %k SubgroupSize ${subgroupSize}`,
    `OpEntryPoint Kernel %k "k" %globalId
    OpDecorate %globalId BuiltIn GlobalInvocationId
    %globalId = OpVariable %input_u64x3 Input
    ${declarations}
    %kernelType = OpTypeFunction %void ${types.join(" ")}
    %k = OpFunction %void None %kernelType`,
    ...Object.entries(parameters).map(([name, type]) => `%${name} = OpFunctionParameter %${type}`),
    `%entry = OpLabel
    ${kernel.variables ?? ""}
    %ids = OpLoad %u64x3 %globalId
    %id = OpCompositeExtract %u64 %ids 0
    ${body}
    OpReturn
    OpFunctionEnd`,
  ].join("\n");
}

export interface ElementwiseText extends Omit<KernelText, "parameters"> {
  /** Element types by name. The body gets each work-item's element as `%NAME`. */
  readonly inputs: Readonly<Record<string, string>>;
  /** The body defines each `%NAME`, which is stored. */
  readonly outputs: Readonly<Record<string, string>>;
}

/** A kernel whose arguments are a buffer for each input and then one for each output. */
export function elementwiseText({ inputs, outputs, body, ...rest }: ElementwiseText): string {
  const all = Object.entries({ ...inputs, ...outputs });
  return kernelText({
    ...rest,
    parameters: Object.fromEntries(all.map(([name, type]) => [`${name}Buffer`, `global_${type}`])),
    body: [
      ...all.map(([name, type]) => `%${name}Address = OpInBoundsPtrAccessChain %global_${type} %${name}Buffer %id`),
      ...Object.entries(inputs).map(([name, type]) => `%${name} = OpLoad %${type} %${name}Address`),
      body,
      ...Object.keys(outputs).map((name) => `OpStore %${name}Address %${name}`),
    ].join("\n"),
  });
}
