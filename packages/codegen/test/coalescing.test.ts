import { expect, test } from "vitest";
import { generateCode, interpret, kernelOf, simulate } from "./run.ts";

const items = 20;

/** The atomic's result is its own operand in the next iteration, which tempts the two into one register. */
const feedsItself = () =>
  kernelOf(`
    %id = call i32 @GenISA_DCL_SystemValue.LocalId()
    %offset = mul i32 %id, 4
    %at = getelementptr i8, ptr addrspace(1) %out, i32 %offset
    br label %loop
  loop:
    %count = phi i32 [ 0, %entry ], [ %next, %loop ]
    %term = phi i32 [ %id, %entry ], [ %old, %loop ]
    %old = call i32 @GenISA_atomic.Add(ptr addrspace(1) %at, i32 %term)
    %next = add i32 %count, 1
    %again = icmp ult i32 %next, 9
    br i1 %again, label %loop, label %end
  end:
    ret void`);

test.each(["mtl", "pvc"])("on %s, a phi does not put a message's result on its data", (device) => {
  const [expected, actual] = [0, 1].map(() => new Uint32Array(items).fill(1));
  interpret(feedsItself(), items, [expected]);
  simulate(generateCode(feedsItself(), {}, false, device), items, [actual]);
  expect(actual).toEqual(expected);
});
