import { expect, test } from "vitest";
import { laneNumbers, run } from "./assembly.ts";

const registers = { 2: laneNumbers, 10: new Int32Array(16) };
const results = (text: string) => run(text, { registers }).read(Int32Array, 10, 16);
const forEachLane = (compute: (lane: number) => number) => Array.from(laneNumbers, compute);

test("goto and join run both sides", () => {
  const text = `cmp (16) (lt)f0 null:d r2:d 5:w; (f0) goto (16) low low
    mov (16) r10:d 2:w; goto (16) low end
    low:; join (16) end; mov (16) r10:d 1:w
    end:; join (16) after; after:; add (16) r10:d r10:d 10:w`;
  expect(results(text)).toEqual(forEachLane((lane) => (lane < 5 ? 11 : 12)));
});

test("a thread jumps over a side that no lane takes", () => {
  expect(results("goto (16) end end; (W) mov (16) r10:d 1:w; end:; join (16) after; after:")).toEqual(
    forEachLane(() => 0),
  );
});

test("each lane leaves a loop in its own time", () => {
  const text = `top:; add (16) r10:d r10:d 3:w; cmp (16) (lt)f0 null:d r10:d r2:d; (f0) goto.b (16) end top; end:; join (16) after; after:; add (16) r10:d r10:d 100:w`;
  expect(results(text)).toEqual(forEachLane((lane) => 100 + Math.max(3, Math.ceil(lane / 3) * 3)));
});

test("if, else, while, break and cont", () => {
  const { read } = run(
    `top:; add (16) r11:d r11:d 1:w {I@1}
     cmp (16) (gt)f0 null:d r11:d r2:d {I@1}; (f0) break (16) loop loop
     cmp (16) (eq)f0 null:d r11:d 2:w; (f0) cont (16) loop loop
     and (16) (ne)f0 null:d r11:d 1:w; (f0) if (16) even end
     add (16) r10:d r10:d 1:w {I@1}; else (16) end end
     even:; add (16) r10:d r10:d 100:w {I@1}
     end:; endif (16) loop
     loop:; while (16) top`,
    { registers: { ...registers, 11: new Int32Array(16) }, waits: "explicit" },
  );
  expect(read(Int32Array, 10, 16)).toEqual(
    forEachLane((lane) => Math.ceil(lane / 2) + 100 * Math.max(0, Math.floor(lane / 2) - 1)),
  );
});

test("a predicated call returns to the lanes that stayed behind", () => {
  const text = `cmp (16) (ge)f0 null:d r2:d 9:w; (f0) call (16) r20:d helper; add (16) r10:d r10:d 1:w; (W) jmpi end
    helper:; mov (16) r10:d 50:w; ret (16) r20<0;1,0>:d; end:`;
  expect(results(text)).toEqual(forEachLane((lane) => (lane >= 9 ? 51 : 1)));
});

test("a lane that never rejoins faults, and is named", () => {
  const text = "cmp (16) (eq)f0 null:d r2:d 6:w; (f0) goto (16) lost lost; nop; lost:; nop";
  expect(() => results(text)).toThrow(/a lane still waits at 0x\w+; work-item 6,0,0/);
});

test("an endless kernel stops at its budget", () => {
  expect(() => run("top:; (W) jmpi top", { instructionBudget: 500 })).toThrow(
    "has not ended after its budget of 500 instructions",
  );
});

test("a jump out of the code faults", () => {
  expect(() => run("(W) mov r3:d 0x7000:ud; (W) jmpi r3:d")).toThrow("where no instruction starts");
});

test("an instruction that hardware forbids faults, and is quoted", () => {
  expect(() => run("mul (16) r10:d r2:d r3:d")).toThrow(/hardware forbids.*mul \(16\|M0\) r10/);
});
