import { expect, test } from "vitest";
import { named, read, saxpy, spv2gen, succeed, useCommand, write } from "./harness.ts";

useCommand();

const linesIn = (page, start) =>
  Array.from(
    page
      .split(start)[1]
      .split("</div>")[0]
      .matchAll(/<p data-origin="(\d+)">(.*?)<\/p>/g),
    (match) => match.slice(1),
  );

test("the report links SPIR-V, IR and the machine code that is written", () => {
  const listing = succeed("- --device bmg --emit asm --report k.html", saxpy);
  const page = read("k.html", "utf8");
  const [spirv, ir, machine] = ['id="input"', 'data-title="optimizer"', 'data-title="machine code"'].map((start) =>
    linesIn(page, start),
  );
  const [origin] = spirv.find(([, text]) => text.includes(" fma "));
  const madeIn = (lines) =>
    lines
      .filter(([from]) => from === origin)
      .map(([, text]) => text)
      .join();
  expect([madeIn(ir), madeIn(machine)]).toEqual([
    expect.stringContaining("llvm.fma"),
    expect.stringContaining("mad (32"),
  ]);
  const unescaped = machine.map(([, text]) => text.replaceAll(/&#(\d+);/g, (_, code) => String.fromCharCode(code)));
  expect(unescaped.join("").replaceAll(" ", "")).toBe(listing.replace(/.*/, "").replaceAll(/\s/g, ""));
  for (const part of ["Control flow", "Register pressure", "<td>simplify"]) expect(page).toContain(part);
});

test("names stay text, and the page needs no other file", () => {
  write("k.spvasm", named("</script><img src=x>"));
  succeed("k.spvasm --device bmg --report k.html");
  expect(read("k.html", "utf8")).toContain("&#60;img src=x&#62;");
  expect(read("k.html", "utf8")).not.toMatch(/<img|<link|href=|<script ./);
});

test("IR has a report too", () => {
  succeed("k.spv --device bmg --emit ir -o k.ll");
  succeed("k.ll --device bmg --report k.html");
  expect(read("k.html", "utf8")).toContain("mad (32");
});

test.each([
  ["k.spv --device bmg --report k.spv", "would replace the input"],
  ["k.spv --device bmg,dg2 --report k.html", "one device"],
  ["k.spv k.spvasm --device bmg --report k.html", "one input"],
])("`%s` is wrong usage", (line, message) => {
  expect(spv2gen(line)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});
