/** Kernels that together use every instruction of the motion estimation extension. */
import { MotionKernel } from "./builder.ts";

const windows = [0, 1, 2, 3, 4, 5, 9, 10];
const sadAdjustments = [0, 2];
const weights = [0x10, 0x15, 0x20, 0x2b, 0x30];
const upTo = (end: number): number[] => Array.from({ length: end }, (_, index) => index);

type Unit = "Ime" | "Ref" | "Sic";

/** Applies instructions, each with its operands, to a payload. */
function configure(k: MotionKernel, unit: Unit | "Mce", payload: string, steps: Record<string, string[]>): string {
  return Object.entries(steps).reduce(
    (held, [name, operands]) => k.avc(`${unit}${name}`, `${unit}Payload`, ...operands, held),
    payload,
  );
}

function configureCommon(k: MotionKernel, unit: Unit, payload: string, references: number): string {
  const polarities = upTo(references).map(() => k.input("u8", 1));
  const common = configure(k, "Mce", k.avc(`${unit}ConvertToMcePayload`, "McePayload", payload), {
    SetInterBaseMultiReferencePenalty: [k.input("u8")],
    SetInterShapePenalty: [k.input("u64")],
    SetInterDirectionPenalty: [k.input("u8")],
    SetMotionVectorCostFunction: [k.input("u64"), k.input("u32x2"), k.input("u8", 3)],
    SetAcOnlyHaar: [],
    SetSourceInterlacedFieldPolarity: [k.input("u8", 1)],
    [references > 1 ? "SetDualReferenceInterlacedFieldPolarities" : "SetSingleReferenceInterlacedFieldPolarity"]:
      polarities,
  });
  return k.avc(`MceConvertTo${unit}Payload`, `${unit}Payload`, common);
}

/** Gives the result again, by way of the common type. */
function showCommon(k: MotionKernel, unit: Unit, result: string, inFull = false): string {
  const common = k.avc(`${unit}ConvertToMceResult`, "MceResult", result);
  k.show("MceGetMotionVectors", "u64", [common]);
  if (inFull) {
    for (const name of ["InterDistortions", "BestInterDistortions"]) k.show(`MceGet${name}`, "u16", [common]);
    for (const name of ["MajorShape", "MinorShape", "Directions", "MotionVectorCount"])
      k.show(`MceGetInter${name}`, "u8", [common]);
    k.show("MceGetInterReferenceIds", "u32", [common]);
    k.show("MceGetInterReferenceInterlacedFieldPolarities", "u8", [k.input("u32"), k.input("u32"), common]);
  }
  return k.avc(`MceConvertTo${unit}Result`, `${unit}Result`, common);
}

const referenceWord = (references: number): string => (references > 1 ? "Dual" : "Single");
const newSearch = (k: MotionKernel): string =>
  k.avc("ImeInitialize", "ImePayload", k.input("u16x2"), k.input("u8", 0x7f), k.input("u8", sadAdjustments));

function searchPayload(k: MotionKernel, references: number, window: string): string {
  const offsets = upTo(references).map(() => k.input("u16x2"));
  return configure(k, "Ime", newSearch(k), { [`Set${referenceWord(references)}Reference`]: [...offsets, window] });
}

function search(k: MotionKernel, places: number[], payload: string): string {
  const name = `ImeEvaluateWith${referenceWord(places.length - 1)}Reference`;
  return k.avc(name, "ImeResult", ...k.images(...places), payload);
}

function defaults(k: MotionKernel): void {
  const [slice, quantizer] = [k.input("u8", upTo(3), true), k.input("u8", upTo(52), true)];
  for (const [name, type] of Object.entries({
    InterShapePenalty: "u64",
    IntraLumaShapePenalty: "u32",
    InterMotionVectorCostTable: "u32x2",
  }))
    for (const operands of [
      [slice, quantizer],
      ["%u8_1", "%u8_26"],
    ])
      k.show(`MceGetDefault${name}`, type, operands);
  for (const level of ["High", "Medium", "Low"]) k.show(`MceGetDefault${level}PenaltyCostTable`, "u32x2", []);
  k.show("MceGetDefaultNonDcLumaIntraPenalty", "u32", []);
  k.show("MceGetDefaultIntraChromaModeBasePenalty", "u8", []);
  k.show("ImeRefWindowSize", "u16x2", [k.input("u8", windows, true), k.input("u8", 1, true)]);
  k.show("ImeRefWindowSize", "u16x2", ["%u8_4", "%u8_1"]);
  for (const masks of [
    [-1, -1, -1, -1],
    [-1, 0x7ff07ff, 0x3f003f, 0xfff0fff],
    [0xff00ff, 0xff00ff, 0x3f003f, 0x1ff01ff],
  ])
    k.show(
      "ImeAdjustRefOffset",
      "u16x2",
      masks.map((mask) => k.input("u16x2", mask, true)),
    );
  k.show("SicGetMotionVectorMask", "u32", [k.input("u32", [0, 0x4000], true), k.input("u8", 0xaa, true)]);
}

/** IGC puts tables of bytes among the strings, which the device cannot read, so these are looked up with constants. */
function byteCosts(k: MotionKernel): void {
  for (const name of ["InterBaseMultiReferencePenalty", "InterDirectionPenalty", "IntraLumaModePenalty"])
    for (const slice of upTo(3))
      for (const quantizer of [0, ...upTo(52).slice(14)])
        k.show(`MceGetDefault${name}`, "u8", [`%u8_${slice}`, `%u8_${quantizer}`]);
}

function configuredSearches(k: MotionKernel): void {
  for (const places of [
    [0, 3],
    [0, 1, 2],
  ]) {
    const references = places.length - 1;
    const payload = configure(k, "Ime", searchPayload(k, references, k.input("u8", windows)), {
      SetMaxMotionVectorCount: [k.input("u8", 0x1f)],
      SetUnidirectionalMixDisable: [],
      SetEarlySearchTerminationThreshold: [k.input("u8")],
      SetWeightedSad: [k.input("u32")],
    });
    const result = showCommon(k, "Ime", search(k, places, configureCommon(k, "Ime", payload, references)), true);
    for (const frame of ["%u8_1", "%u8_2", k.input("u8", [1, 2])]) k.show("ImeGetBorderReached", "u8", [frame, result]);
    k.show("ImeGetTruncatedSearchIndication", "u8", [result]);
    k.show("ImeGetUnidirectionalEarlySearchTermination", "u8", [result]);
    k.show("ImeGetWeightingPatternMinimumMotionVector", "u32", [result]);
    k.show("ImeGetWeightingPatternMinimumDistortion", "u16", [result]);
  }
}

function constantWindows(k: MotionKernel): void {
  for (const window of windows)
    for (const places of [
      [0, 1],
      [0, 3, 4],
    ]) {
      const result = search(k, places, searchPayload(k, places.length - 1, `%u8_${window}`));
      k.show("ImeGetWeightingPatternMinimumMotionVector", "u32", [result]);
    }
}

const streams = (references: number) => (k: MotionKernel) => {
  const word = `${referenceWord(references)}Reference`;
  const [streamOut, streamIn] = [`ImeResult${word}Streamout`, `Ime${word}Streamin`];
  const payload = searchPayload(k, references, "%u8_0");
  const [near, far] = [1, 3].map((first) => [0, ...upTo(references).map((index) => first + index)]);
  const streamOf = (result: string): string => k.avc(`ImeGet${word}Streamin`, streamIn, result);
  const first = k.avc(`ImeEvaluateWith${word}Streamout`, streamOut, ...k.images(...near!), payload);
  const second = k.avc(`ImeEvaluateWith${word}Streaminout`, streamOut, ...k.images(...far!), payload, streamOf(first));
  showCommon(
    k,
    "Ime",
    k.avc(`ImeEvaluateWith${word}Streamin`, "ImeResult", ...k.images(...near!), payload, streamOf(second)),
  );
  showCommon(k, "Ime", k.avc(`ImeStrip${word}Streamout`, "ImeResult", second), true);
  for (const [shape, blocks] of [1, 2, 2, 4].entries())
    for (const direction of upTo(references)) {
      const operands = [second, `%u8_${shape}`, ...(references > 1 ? [`%u8_${direction}`] : [])];
      for (const [name, type] of Object.entries({ MotionVectors: "u32", Distortions: "u16", ReferenceIds: "u8" }))
        k.show(`ImeGetStreamout${word}MajorShape${name}`, type, operands, blocks);
    }
  // IGC crashes on a direction that is no constant.
  const chosen = [first, k.input("u8", upTo(4)), ...(references > 1 ? ["%u8_1"] : [])];
  k.show(`ImeGetStreamout${word}MajorShapeMotionVectors`, "u32", chosen, 1);
};

/** Each way to name references, as an instruction's name and its operands before the payload. */
const referenceForms = (k: MotionKernel): [string, string[]][] => [
  ["SingleReference", k.images(0, 1)],
  ["DualReference", k.images(0, 1, 2)],
  ["MultiReference", [...k.images(0), k.input("u32")]],
  ["MultiReferenceInterlaced", [...k.images(0), k.input("u32"), k.input("u8")]],
];

function refinements(k: MotionKernel): void {
  const shapes = (): string[] => [
    k.input("u16x2"),
    k.input("u64", -1, true),
    k.input("u8", 3),
    k.input("u8"),
    k.input("u8"),
    k.input("u8", [0, 1, 3]),
  ];
  const fractional = k.avc("FmeInitialize", "RefPayload", ...shapes(), k.input("u8", sadAdjustments));
  const bidirectional = k.avc(
    "BmeInitialize",
    "RefPayload",
    ...shapes(),
    k.input("u8", weights),
    k.input("u8", sadAdjustments),
  );
  const filtered = configure(k, "Ref", bidirectional, { SetBidirectionalMixDisable: [], SetBilinearFilterEnable: [] });
  const payloads = [fractional, configureCommon(k, "Ref", filtered, 2), bidirectional, fractional];
  referenceForms(k).forEach(([form, operands], index) => {
    const result = k.avc(`RefEvaluateWith${form}`, "RefResult", ...operands, payloads[index]!);
    showCommon(k, "Ref", showCommon(k, "Ref", result), index === 0);
  });
}

function checks(k: MotionKernel): void {
  const perLane = (type: string): string => k.input(type, -1, true);
  const luma = (): string[] => [
    k.input("u8", 7),
    k.input("u8", 0x7c),
    perLane("u8"),
    k.input("u8"),
    perLane("u8"),
    perLane("u8"),
  ];
  const sad = (): string => k.input("u8", sadAdjustments);
  const empty = k.avc("SicInitialize", "SicPayload", k.input("u16x2"));
  const skip = configure(k, "Sic", empty, {
    ConfigureSkc: [
      k.input("u32", [0, 0x4000]),
      k.input("u32", 0xff000000),
      perLane("u64"),
      k.input("u8", weights),
      sad(),
    ],
  });
  const intra = { ConfigureIpeLuma: [...luma(), sad()] };
  const everything = configure(k, "Sic", skip, {
    ConfigureIpeLumaChroma: [...luma(), perLane("u16"), k.input("u16"), perLane("u16"), sad()],
    SetIntraLumaShapePenalty: [k.input("u32")],
    SetIntraLumaModeCostFunction: [k.input("u8"), k.input("u32"), k.input("u32")],
    SetIntraChromaModeCostFunction: [k.input("u8")],
    SetBilinearFilterEnable: [],
    SetSkcForwardTransformEnable: [k.input("u64")],
    SetBlockBasedRawSkipSad: [k.input("u8", 0x80)],
  });
  const payloads = [skip, configureCommon(k, "Sic", everything, 1), configure(k, "Sic", skip, intra), everything];
  referenceForms(k).forEach(([form, operands], index) =>
    k.show("SicGetInterRawSads", "u16", [k.avc(`SicEvaluateWith${form}`, "SicResult", ...operands, payloads[index]!)]),
  );
  const result = showCommon(
    k,
    "Sic",
    k.avc("SicEvaluateIpe", "SicResult", ...k.images(0), configure(k, "Sic", empty, intra)),
  );
  const fields = {
    IpeLumaShape: "u8",
    BestIpeLumaDistortion: "u16",
    BestIpeChromaDistortion: "u16",
    PackedIpeLumaModes: "u64",
    IpeChromaMode: "u8",
    PackedSkcLumaCountThreshold: "u32",
    PackedSkcLumaSumThreshold: "u64",
  };
  for (const [name, type] of Object.entries(fields)) k.show(`SicGet${name}`, type, [result]);
}

/** A payload in a variable that starts as null, through a function, a branch and a loop. */
function payloadsAsValues(k: MotionKernel): void {
  const payload = k.type("ImePayload");
  k.declarations = `%nothing = OpConstantNull ${payload}
    %tuneType = OpTypeFunction ${payload} %u8 ${payload}
    %tune = OpFunction ${payload} None %tuneType
    %threshold = OpFunctionParameter %u8
    %given = OpFunctionParameter ${payload}
    %tuneEntry = OpLabel
    %tuned = OpSubgroupAvcImeSetEarlySearchTerminationThresholdINTEL ${payload} %threshold %given
    OpReturnValue %tuned
    OpFunctionEnd`;
  k.variables = "%held = OpVariable %private_ImePayload Function";
  k.raw("OpStore %held %nothing");
  const first = searchPayload(k, 1, "%u8_4");
  const [rounds, tunes] = [k.input("u8", [1, 2, 3]), k.line("OpIEqual", "bool", k.input("u8", [0, 1]), "%u8_0")];
  k.raw(`OpStore %held ${first}
    OpBranch %loop
    %loop = OpLabel
    %round = OpPhi %u8 %u8_0 %entry %next %latch
    OpBranchConditional ${tunes} %tuning %latch
    %tuning = OpLabel`);
  const tuned = k.line("OpFunctionCall", "ImePayload", "%tune", "%round", k.line("OpLoad", "ImePayload", "%held"));
  k.raw(`OpStore %held ${tuned}\nOpBranch %latch\n%latch = OpLabel`);
  const current = k.line("OpLoad", "ImePayload", "%held");
  const result = search(k, [0, 1], current);
  const vector = k.avc("ImeGetWeightingPatternMinimumMotionVector", "u32", result);
  k.raw(`OpStore %held ${configure(k, "Ime", current, { SetWeightedSad: [vector] })}
    %next = OpIAdd %u8 %round %u8_1
    %again = OpULessThan %bool %next ${rounds}
    OpBranchConditional %again %loop %done
    %done = OpLabel`);
  showCommon(k, "Ime", result);
}

const writers: Record<string, (k: MotionKernel) => void> = {
  defaults,
  "byte costs": byteCosts,
  "configured searches": configuredSearches,
  "constant windows": constantWindows,
  "one stream": streams(1),
  "two streams": streams(2),
  refinements,
  checks,
  "payloads as values": payloadsAsValues,
};

export const motionKernels: Readonly<Record<string, MotionKernel>> = Object.fromEntries(
  Object.entries(writers).map(([name, write]) => {
    const kernel = new MotionKernel();
    write(kernel);
    return [name, kernel];
  }),
);
