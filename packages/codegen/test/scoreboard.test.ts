/** The waits that IGC's rules ask for and the simulator, which demands only what every peer relies on, does not. */
import { Opcode, Pipe, decode, findDevice, pipeOf } from "@spv2gen/machine";
import { parseAssembly } from "@spv2gen/machine/parse";
import { expect, test } from "vitest";
import { Scoreboard } from "../src/emit/scoreboard.ts";
import { generateCode, kernelOf } from "./run.ts";

const device = findDevice("bmg");

test.each([
  [11, Pipe.Integer],
  [12, Pipe.Inferred],
])("an integer result from %i instructions back is awaited only within the pipe's depth", (back, pipe) => {
  const moves = Array.from({ length: back }, (_, index) => `mov (16|M0) r${10 + index}.0<1>:d 1:w`);
  const code = parseAssembly([...moves, "mov (16|M0) r2.0<1>:d r10.0<1;1,0>:d"].join("\n"), device);
  const scoreboard = new Scoreboard(device, 16, 0, { onTokens: expect.unreachable, onDistance: expect.unreachable });
  for (const instruction of code) scoreboard.add(instruction);
  expect(code.at(-1)).toMatchObject({ pipe, distance: pipe === Pipe.Inferred ? 0 : device.maxDistance });
});

test("a jump waits for in-order work, so that no distance crosses it", () => {
  const loop = kernelOf(`
    %trips = load volatile i32, ptr addrspace(1) %out, align 4
    br label %loop
  loop:
    %count = phi i32 [ 0, %entry ], [ %next, %loop ]
    %next = add i32 %count, 1
    %again = icmp ult i32 %next, %trips
    br i1 %again, label %loop, label %end
  end:
    store i32 %next, ptr addrspace(1) %out, align 4
    ret void`);
  const code = decode(generateCode(loop).kernels[0].code, device);
  const jump = code.findLastIndex(({ opcode }) => opcode === Opcode.Jmpi);
  expect(pipeOf(code[jump - 1], device)).toBe(Pipe.Integer);
  expect(code[jump].distance).toBe(1);
});
