import fc from "fast-check";
import { expect, test } from "vitest";
import { CompileError } from "@spv2gen/stage";
import { decodeAt, encode, findDevice, printAssembly } from "../src/index.ts";
import { parseAssembly } from "../src/parse.ts";
import { bmg, encodings, linesOf, sampleOf } from "./samples.ts";

const parsed = (text: string) => parseAssembly(text, bmg);

test.each(encodings)("$text", ({ bytes, text }) => {
  expect(parsed(text)).toEqual([decodeAt(bytes, 0, bmg)]);
});

const loop = `L0:
         add (16|M0) r2.0<1>:d r2.0<1;1,0>:d 1:w {Compacted}
(f0.0)   goto (16|M0) end end
(W)      jmpi L0
end:     join (16|M0) after
         calla (1|M0) r4.0 end
after:
`;

test("labels become bytes from the branch, or from the start for calla", () => {
  const instructions = parsed(loop);
  expect(instructions.map(({ jip }) => jip)).toEqual([0, 32, -24, 32, 40]);
  expect(parsed(printAssembly(instructions, bmg))).toEqual(instructions);
});

test.each([
  ["a byte-order mark and CRLF", `\uFEFF${loop.replaceAll("\n", "\r\n")}`],
  ["tabs", loop.replaceAll(/ +/g, "\t")],
  ["comments", `/* two // lines\n é */ ${loop.replaceAll("\n", " /**/ // /* nop\n")}`],
  ["short forms", loop.replace("(16|M0) r2.0<1>:d r2.0<1;1,0>:d", "(16) r2:d r2:d")],
])("text with %s is the same", (_, text) => {
  expect(parsed(text)).toEqual(parsed(loop));
});

test.each([
  ["0.1:f", 0x3dcccccd, 0],
  ["-0.0:f", -0x80000000, 0],
  ["1e-45:f", 1, 0],
  ["0x7F800000:f", 0x7f800000, 0],
  ["-inf:hf", 0xfc00, 0],
  ["65504:hf", 0x7bff, 0],
  ["2049.0:hf", 0x6800, 0],
  ["2051.0:hf", 0x6802, 0],
  ["5.96046e-08:hf", 1, 0],
  ["snan(0x1):f", 0x7f800001, 0],
  ["0.1:df", 0x9999999a | 0, 0x3fb99999],
  ["5e-324:df", 1, 0],
  ["1.7976931348623157e308:df", -1, 0x7fefffff],
  ["-1:w", 0xffff, 0],
  ["-2:q", -2, -1],
  ["0x76543210:v", 0x76543210, 0],
])("the immediate %s", (text, immediate, immediateHigh) => {
  expect(parsed(`mov (1|M0) r1.0<1>:f ${text}`)).toMatchObject([{ immediate, immediateHigh }]);
});

test.each([
  ["(s0&s1|~s0&s2)", 0xd8],
  ["(s0^s1^s2)", 0x96],
  ["(~(s0|s1)&s2)", 0x10],
  ["(ones)", 0xff],
])("the truth table %s", (table, subfunction) => {
  expect(parsed(`bfn.${table} (16|M0) r1:ud r2:ud r3:ud r4:ud`)).toMatchObject([{ subfunction }]);
});

test.each([
  ["nop\n\n  frob (1|M0)", '"frob" is not an instruction (line 3, column 3)'],
  ["lrp (8|M0) r1:f r2:f r3:f r4:f", "bmg has no lrp (line 1, column 1)"],
  ["/* a\nb */ mov (16|M0) r1:d", "expected a register, but found the end of the line (line 2, column 22)"],
  ["mov (16|M0) r1:d r2:d r3:d", 'expected the end of the instruction, but found "r3:d"'],
  ["mov (16|M0) r256:d r2:d", "a register's number must be from 0 to 255"],
  ["mov (1|M0) r1.16:d r2:d", "the element is at no byte of its register"],
  ["mov (16|M0) r1:d r2<3;1,0>:d", "a region is made of powers of two"],
  ["mov (1|M0) r1:w 65536:w", "the number does not fit 16 bits"],
  ["mov (1|M0) r1:hf 65520.0:hf", "the number is too large for its type"],
  ["mov (1|M0) r1:d 1.5:d", "the type needs a whole number"],
  ["(f0.0) cmp (16|M0) (eq)f1.0 null:d r2:d 0:w", "must have the same flag"],
  ["mov (3|M0) r1:d r2:d", "bmg has no encoding for this instruction (line 1)"],
  ["(f0.0) nop", "bmg has no encoding for this instruction"],
  ["mov (16|M0) r1:d 0x12345678:d {Compacted}", "bmg has no compacted form for this instruction"],
  ["nop\n(W) jmpi away", "there is no label away (line 2, column 10)"],
  ["a:\na:", "the label a is defined twice (line 2, column 1)"],
  ["nop\n/* nop", "the comment does not end (line 2)"],
])("%j is refused", (text, message) => {
  expect(() => parsed(text)).toThrow(CompileError);
  expect(() => parsed(text)).toThrow(message);
});

test("damaged text is refused with its line, or gives instructions that encode", () => {
  const texts = [...encodings, ...linesOf("gen9-encodings.txt").map(sampleOf)].map(({ text }) => text);
  const pieces = [...texts.join(" ").match(/\w+|\W/g)!, "", "99999999999999999999", "\n"];
  const edit = fc.tuple(fc.nat(), fc.constantFrom(...new Set(pieces)));
  const devices = ["skl", "tgllp", "dg2", "pvc", "bmg", "ptl"].map(findDevice);
  let accepted = 0;
  const holds = fc.property(
    fc.constantFrom(...texts),
    fc.array(edit, { maxLength: 2 }),
    fc.constantFrom(...devices),
    (text, edits, device) => {
      const tokens = text.match(/\w+|\W/g)!;
      for (const [at, piece] of edits) tokens[at % tokens.length] = piece;
      try {
        encode(parseAssembly(tokens.join(""), device), device);
        accepted++;
      } catch (error) {
        expect(error).toBeInstanceOf(CompileError);
        expect((error as CompileError).diagnostics[0]!.position.line).toBeGreaterThan(0);
      }
    },
  );
  fc.assert(holds, { seed: 1, numRuns: 10_000 });
  expect(accepted).toBeGreaterThan(1000);
});
