/** A half-precision matrix multiply in which each subgroup keeps one tile of the result through the whole depth. */
import { type CaseLaunch, type ExtensionCase, input, output, scalar } from "./case.ts";
import { kernelText } from "./kernel-text.ts";
import { bytesOf, formats, listOf, matrixOf, productOf, randomMatrix } from "./matrices.ts";
import { Use, matrixType } from "./matrix-memory.ts";

export interface Tiling {
  /** The tile, and how much of the depth an iteration takes. */
  readonly rows: number;
  readonly columns: number;
  readonly step: number;
  /** `ahead` loads each iteration's factors in the one before, and `cooperative` uses cooperative matrices. */
  readonly style: "plain" | "prefetching" | "ahead" | "cooperative";
  /** The loop tests before its body, as a front end writes it. */
  readonly testsFirst?: boolean;
}

const lanes = 16;
/** What one product takes. */
const unit = { rows: 8, columns: 16, depth: 16 };

const grid = (outer: number, inner: number): [number, number][] =>
  listOf(outer * inner, (index) => [Math.floor(index / inner), index % inner]);

/** The instructions that differ between the two ways to write it. `at` is an id that holds the depth so far. */
interface Dialect {
  readonly declarations: string;
  readonly variables: string;
  readonly types: readonly [left: string, right: string, sum: string];
  /** Defines `%NAMEa_Q_I` and `%NAMEb_J_Q`. */
  readonly load: (name: string, at: string) => string;
  readonly multiply: (left: string, right: string, sum: string) => string;
  readonly store: (sum: string, row: string, column: string) => string;
}

function blockDialect({ rows, columns, step, style }: Tiling): Dialect {
  const [down, across, deep] = [rows / unit.rows, columns / unit.columns, step / unit.depth];
  const pair = Math.min(2, across);
  const left = `%u32_2 %u32_16 %u32_${rows} %u32_${deep} %a %pitchA %m %pitchA`;
  const element = (array: string, type: string, name: string, index: number): string =>
    `${name}Address = OpInBoundsAccessChain %private_${type} ${array} %u32_${index}\n${name} = OpLoad %${type} ${name}Address`;
  return {
    declarations: `%lefts = OpTypeArray %u16x8 %u32_${down * deep}\n%rights = OpTypeArray %u32x8 %u32_${across * deep}
      %leftsPointer = OpTypePointer Function %lefts\n%rightsPointer = OpTypePointer Function %rights`,
    variables: `%ownA = OpVariable %leftsPointer Function\n%ownB = OpVariable %rightsPointer Function\n%ownC = OpVariable %private_f32x8 Function`,
    types: ["u16x8", "u32x8", "f32x8"],
    load: (name, at) =>
      [
        `%${name}AtA = OpCompositeConstruct %u32x2 ${at} %top
        %${name}IntoA = OpBitcast %private_u16 %ownA
        OpSubgroup2DBlockLoadINTEL ${left} %${name}AtA %${name}IntoA`,
        ...listOf(across / pair, (part) => {
          const id = `%${name}B${part}`;
          return `${id}X = OpIAdd %u32 %side %u32_${part * pair * unit.columns}
            ${id}At = OpCompositeConstruct %u32x2 ${id}X ${at}
            ${id}Part = OpInBoundsAccessChain %private_u32x8 %ownB %u32_${part * pair * deep}
            ${id}Into = OpBitcast %private_u32 ${id}Part
            OpSubgroup2DBlockLoadTransformINTEL %u32_2 %u32_16 %u32_${step} %u32_${pair} %b %pitchB %depth %pitchB ${id}At ${id}Into`;
        }),
        style === "prefetching"
          ? `%soon = OpCompositeConstruct %u32x2 %next %top\nOpSubgroup2DBlockPrefetchINTEL ${left} %soon`
          : "",
        ...grid(deep, down).map(([q, i], index) => element("%ownA", "u16x8", `%${name}a_${q}_${i}`, index)),
        ...grid(across, deep).map(([j, q], index) => element("%ownB", "u32x8", `%${name}b_${j}_${q}`, index)),
      ].join("\n"),
    multiply: (a, b, sum) =>
      `OpSubgroupMatrixMultiplyAccumulateINTEL %f32x8 %u32_16 ${a} ${b} ${sum} MatrixAPackedFloat16INTEL|MatrixBPackedFloat16INTEL`,
    store: (sum, row, column) => `OpStore %ownC ${sum}
      ${sum}At = OpCompositeConstruct %u32x2 ${column} ${row}
      ${sum}From = OpBitcast %private_u32 %ownC
      OpSubgroup2DBlockStoreINTEL %u32_4 %u32_16 %u32_8 %u32_1 ${sum}From %c %pitchC %m %pitchC ${sum}At`,
  };
}

function cooperativeDialect({ rows, columns, step }: Tiling): Dialect {
  const corner = (
    id: string,
    type: string,
    buffer: string,
    row: string,
    stride: string,
    column: string,
    skip = [0, 0],
  ): string =>
    `${id}Row = OpIAdd %u32 ${row} %u32_${skip[0]}
    ${id}Line = OpIMul %u32 ${id}Row ${stride}
    ${id}Column = OpIAdd %u32 ${column} %u32_${skip[1]}
    ${id}Index = OpIAdd %u32 ${id}Line ${id}Column
    ${id}Corner = OpInBoundsPtrAccessChain %global_${type} ${buffer} ${id}Index`;
  const load = (id: string, type: string, ...place: [string, string, string, string, number[]]): string =>
    `${corner(id, "f16", ...place)}\n${id} = OpCooperativeMatrixLoadKHR %${type} ${id}Corner %u32_0 ${place[2]}`;
  return {
    declarations: `%left = ${matrixType("f16", 8, 16, Use.A)}\n%right = ${matrixType("f16", 16, 16, Use.B)}\n%sum = ${matrixType("f32", 8, 16, Use.Sums)}`,
    variables: "",
    types: ["left", "right", "sum"],
    load: (name, at) =>
      [
        ...grid(step / 16, rows / 8).map(([q, i]) =>
          load(`%${name}a_${q}_${i}`, "left", "%a", "%top", "%depth", at, [8 * i, 16 * q]),
        ),
        ...grid(columns / 16, step / 16).map(([j, q]) =>
          load(`%${name}b_${j}_${q}`, "right", "%b", at, "%n", "%side", [16 * q, 16 * j]),
        ),
      ].join("\n"),
    multiply: (a, b, sum) => `OpCooperativeMatrixMulAddKHR %sum ${a} ${b} ${sum}`,
    store: (sum, row, column) =>
      `${corner(sum, "f32", "%c", row, "%n", column)}\nOpCooperativeMatrixStoreKHR ${sum}Corner ${sum} %u32_0 %n`,
  };
}

function sourceOf(tiling: Tiling): string {
  const { rows, columns, step, style, testsFirst = false } = tiling;
  const isCooperative = style === "cooperative";
  const { declarations, variables, types, load, multiply, store } = (isCooperative ? cooperativeDialect : blockDialect)(
    tiling,
  );
  const deep = step / unit.depth;
  const sums = grid(rows / unit.rows, columns / unit.columns);
  const test = (depth: string, onward: string): string =>
    `%more = OpSLessThan %bool ${depth} %depth\nOpBranchConditional %more ${onward} %after`;
  const carried = (factor: string, type: string, [outer, inner]: [number, number]): string =>
    `%${factor}_${outer}_${inner} = OpPhi %${type} %first${factor}_${outer}_${inner} %entry %later${factor}_${outer}_${inner} %body`;
  const factorPhis = [
    ...grid(deep, rows / unit.rows).map((place) => carried("a", types[0], place)),
    ...grid(columns / unit.columns, deep).map((place) => carried("b", types[1], place)),
  ];
  return kernelText({
    extensions: isCooperative
      ? ["SPV_KHR_cooperative_matrix"]
      : ["SPV_INTEL_2d_block_io", "SPV_INTEL_subgroup_matrix_multiply_accumulate"],
    capabilities: isCooperative
      ? ["CooperativeMatrixKHR"]
      : ["Subgroup2DBlockIOINTEL", "Subgroup2DBlockTransformINTEL", "SubgroupMatrixMultiplyAccumulateINTEL"],
    subgroupSize: lanes,
    declarations: `${declarations}\nOpDecorate %groupId BuiltIn WorkgroupId\n%groupId = OpVariable %input_u64x3 Input`,
    parameters: { a: "global_f16", b: "global_f16", c: "global_f32", m: "u32", n: "u32", depth: "u32" },
    variables,
    body: [
      `%groups = OpLoad %u64x3 %groupId
      %group = OpUConvert %u32x3 %groups
      %across = OpCompositeExtract %u32 %group 0
      %down = OpCompositeExtract %u32 %group 1
      %side = OpIMul %u32 %across %u32_${columns}
      %top = OpIMul %u32 %down %u32_${rows}
      %pitchA = OpIMul %u32 %depth %u32_2
      %pitchB = OpIMul %u32 %n %u32_2
      %pitchC = OpIMul %u32 %n %u32_4
      %zeros = OpCompositeConstruct %${types[2]} ${"%f32_0 ".repeat(isCooperative ? 1 : unit.rows)}`,
      style === "ahead" ? load("first", "%u32_0") : "",
      `OpBranch %loop\n%loop = OpLabel\n%done = OpPhi %u32 %u32_0 %entry %next %body`,
      ...sums.map(([i, j]) => `%s0_${i}_${j} = OpPhi %${types[2]} %zeros %entry %s${deep}_${i}_${j} %body`),
      ...(style === "ahead" ? factorPhis : []),
      testsFirst ? test("%done", "%body") : "OpBranch %body",
      `%body = OpLabel\n%next = OpIAdd %u32 %done %u32_${step}`,
      style === "ahead" ? "" : load("", "%done"),
      ...listOf(deep, (q) =>
        sums.map(([i, j]) => `%s${q + 1}_${i}_${j} = ${multiply(`%a_${q}_${i}`, `%b_${j}_${q}`, `%s${q}_${i}_${j}`)}`),
      ).flat(),
      style === "ahead" ? load("later", "%next") : "",
      testsFirst ? "OpBranch %loop" : test("%next", "%loop"),
      "%after = OpLabel",
      ...sums.map(
        ([i, j]) => `%row_${i}_${j} = OpIAdd %u32 %top %u32_${i * unit.rows}
          %column_${i}_${j} = OpIAdd %u32 %side %u32_${j * unit.columns}
          ${store(`%s${testsFirst ? 0 : deep}_${i}_${j}`, `%row_${i}_${j}`, `%column_${i}_${j}`)}`,
      ),
    ].join("\n"),
  });
}

/** With 2D blocks the last tiles may hang over the edges. */
export function tiledLaunch({ rows, columns }: Tiling, m: number, n: number, depth: number): CaseLaunch {
  const { f16, f32 } = formats;
  const [a, b] = [randomMatrix(m, depth, f16, 1), randomMatrix(depth, n, f16, 2)];
  const product = productOf(
    a,
    b,
    matrixOf(m, n, () => 0),
  );
  return {
    global: [lanes * Math.ceil(n / columns), Math.ceil(m / rows)],
    local: [lanes, 1],
    arguments: [
      ...[a, b].map((matrix) => input(bytesOf(matrix.flat(), f16))),
      output(bytesOf(product.flat(), f32)),
      ...[m, n, depth].map((size) => scalar(Int32Array.of(size))),
    ],
  };
}

export function tiledProduct(tiling: Tiling): ExtensionCase {
  const { rows, columns, step, style } = tiling;
  return {
    name: `${rows}x${columns}x${step}-${style}${tiling.testsFirst ? "-testing-first" : ""}`,
    source: sourceOf(tiling),
    launch: () =>
      style === "cooperative" ? tiledLaunch(tiling, rows, 2 * columns, 64) : tiledLaunch(tiling, rows + 3, 40, 56),
    needsIgc: (device) => device.has2dBlockMessages && device.hasSystolic,
  };
}
