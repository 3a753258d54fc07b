import { expect, test } from "vitest";
import {
  BuiltIn,
  Capability,
  Decoration,
  Dim,
  ExtInstSet,
  GlslStd450,
  MemoryAccess,
  OpenClStd,
  OperandKind,
  Quantifier,
  SpvOp,
  Trait,
  enumerantLayout,
  enumerantName,
  enumerants,
  extInstLayout,
  extInstName,
  extInstSetNamed,
  extInsts,
  isEnumKind,
  isIgnorableSet,
  isMaskKind,
  kindName,
  opcodeName,
  opcodeTable,
  opcodes,
} from "../src/index.ts";

const { traits, layouts, operands } = opcodeTable();

function spell(layout) {
  const codes = operands.subarray(layout, operands.indexOf(OperandKind.End, layout));
  const suffix = (code) => (code & Quantifier.Optional ? "?" : code & Quantifier.Repeated ? "*" : "");
  return Array.from(codes, (code) => kindName(code & Quantifier.KindMask) + suffix(code)).join(" ");
}

test("numbers are the specification's", () => {
  expect([SpvOp.IAdd, SpvOp.Label, SpvOp.ColorAttachmentReadEXT]).toEqual([128, 248, 4160]);
  expect([BuiltIn.GlobalInvocationId, Dim.Dim2D, MemoryAccess.Aligned]).toEqual([28, 1, 2]);
  expect([OpenClStd.fma, OpenClStd.printf, GlslStd450.FMax]).toEqual([26, 184, 40]);
});

test("layouts list operands with their quantifiers", () => {
  expect(spell(layouts[SpvOp.Load])).toBe("IdResultType IdResult IdRef MemoryAccess?");
  expect(spell(layouts[SpvOp.Switch])).toBe("IdRef IdRef PairLiteralIntegerIdRef*");
  expect(spell(enumerantLayout(OperandKind.Decoration, Decoration.LinkageAttributes))).toBe(
    "LiteralString LinkageType",
  );
  expect(spell(extInstLayout(ExtInstSet.OpenClStd, OpenClStd.vloadn))).toBe("IdRef IdRef LiteralInteger");
  expect(enumerantLayout(OperandKind.Decoration, 9999)).toBeUndefined();
  expect(extInstLayout(ExtInstSet.Unknown, 1)).toBeUndefined();
});

test("every opcode's traits agree with its layout, and give it a place", () => {
  for (const { value, name } of opcodes().byValue.values()) {
    const start = `${traits[value] & Trait.HasType ? "IdResultType " : ""}${traits[value] & Trait.HasResult ? "IdResult " : ""}`;
    expect(/^(IdResult(Type)? )*/.exec(`${spell(layouts[value])} `)[0], name).toBe(start);
    expect(traits[value] & (Trait.InModule | Trait.InBlock), name).not.toBe(0);
  }
  expect(traits.filter(Boolean).length).toBe(opcodes().byValue.size);
});

test("types and terminators are marked", () => {
  expect(traits[SpvOp.TypeJointMatrixINTEL] & Trait.DeclaresType).toBeTruthy();
  expect(traits[SpvOp.TypeForwardPointer] & Trait.DeclaresType).toBeFalsy();
  expect(traits[SpvOp.TerminateInvocation] & Trait.Terminator).toBeTruthy();
  expect(traits[SpvOp.DemoteToHelperInvocation] & Trait.Terminator).toBeFalsy();
});

test("entries give versions, capabilities and extensions", () => {
  expect(opcodes().byName.get("OpGroupNonUniformElect")).toMatchObject({
    version: 13,
    capabilities: [Capability.GroupNonUniform],
  });
  expect(opcodes().byValue.get(SpvOp.ComplexFMulINTEL)).toMatchObject({
    value: 6415,
    version: 0,
    capabilities: [6414],
    extensions: ["SPV_INTEL_complex_float_mul_div"],
  });
});

test("aliases lead to the main name", () => {
  expect(opcodes().byName.get("OpAssumeTrueINTEL").name).toBe("OpAssumeTrueKHR");
  expect(enumerants(OperandKind.Capability).byName.get("PackedJointMatrixINTEL").value).toBe(6434);
  expect(Decoration.CallableFunctionINTEL).toBe(Decoration.VectorComputeCallableFunctionINTEL);
  expect([Decoration.HostAccessPreviewINTEL, Decoration.HostAccessINTEL]).toEqual([6147, 6188]);
});

test("numbers without a name print as numbers", () => {
  expect([opcodeName(SpvOp.IAdd), opcodeName(9999)]).toEqual(["OpIAdd", "opcode 9999"]);
  expect([enumerantName(OperandKind.Dim, 1), enumerantName(OperandKind.Dim, 99)]).toEqual(["2D", "99"]);
  expect([extInstName(ExtInstSet.OpenClStd, 26), extInstName(ExtInstSet.NonSemantic, 1)]).toEqual(["fma", "1"]);
});

test("kinds are plain, values or masks", () => {
  const kinds = [OperandKind.Word, OperandKind.SourceLanguage, OperandKind.ImageOperands];
  expect(kinds.map(isEnumKind)).toEqual([false, true, true]);
  expect(kinds.map(isMaskKind)).toEqual([false, false, true]);
});

test.each([
  ["OpenCL.std", ExtInstSet.OpenClStd, 162, false],
  ["GLSL.std.450", ExtInstSet.GlslStd450, 81, false],
  ["SPV_AMD_shader_ballot", ExtInstSet.AmdShaderBallot, 4, false],
  ["OpenCL.DebugInfo.100", ExtInstSet.OpenClDebug, 37, true],
  ["NonSemantic.Shader.DebugInfo.200", ExtInstSet.ShaderDebug, 46, true],
  ["NonSemantic.AuxData", ExtInstSet.NonSemantic, 0, true],
  ["Vendor.std", ExtInstSet.Unknown, 0, false],
])("the set %s", (name, set, size, ignorable) => {
  expect([extInstSetNamed(name), extInsts(set).byValue.size, isIgnorableSet(set)]).toEqual([set, size, ignorable]);
});
