/** The forms of the scoreboard field, as IGA's `iga_types_swsb.cpp` has them. */
import { Pipe, TokenUse } from "../instruction.ts";
import { ScoreboardClass, type ScoreboardForm } from "./scoreboard.ts";

const { InOrder, Send, OutOfOrder, OutOfOrderDouble, LastSend } = ScoreboardClass;
const { Set: Hold, WaitForDestination, WaitForSources } = TokenUse;
const everyClass = [InOrder, OutOfOrder, OutOfOrderDouble, Send, LastSend];

function distance(classes: ScoreboardClass[], pipe: Pipe | undefined, code: number): ScoreboardForm {
  return { classes, pipe, tokenUse: TokenUse.None, code, distanceShift: 0 };
}

/** `tokenBits` is the width of a token's number, above which any distance lies. */
const tokenForms =
  (tokenBits: number) =>
  (classes: ScoreboardClass[], pipe: Pipe | undefined, tokenUse: TokenUse, code: number): ScoreboardForm => ({
    classes,
    pipe,
    tokenUse,
    code,
    distanceShift: tokenBits,
  });

function eightBitForms(sendPipe: Pipe): ScoreboardForm[] {
  const token = tokenForms(4);
  return [
    distance(everyClass, undefined, 0),
    distance(everyClass, Pipe.Inferred, 0),
    token(everyClass, undefined, WaitForDestination, 0x20),
    token(everyClass, undefined, WaitForSources, 0x30),
    token([OutOfOrder, OutOfOrderDouble, Send, LastSend], undefined, Hold, 0x40),
    token([InOrder], Pipe.Inferred, WaitForDestination, 0x80),
    token([OutOfOrder, OutOfOrderDouble], Pipe.Inferred, Hold, 0x80),
    token([Send, LastSend], sendPipe, Hold, 0x80),
  ];
}

export const onePipeForms = (): ScoreboardForm[] => eightBitForms(Pipe.Inferred);

export const threePipeForms = (): ScoreboardForm[] => [
  ...eightBitForms(Pipe.All),
  distance(everyClass, Pipe.All, 0x08),
  distance(everyClass, Pipe.Float, 0x10),
  distance(everyClass, Pipe.Integer, 0x18),
  distance(everyClass, Pipe.Long, 0x50),
];

const allButSend = [InOrder, OutOfOrder, LastSend];

export function fourPipeForms(): ScoreboardForm[] {
  const token = tokenForms(5);
  return [
    distance(everyClass, undefined, 0),
    distance(allButSend, Pipe.Inferred, 0x00),
    distance(allButSend, Pipe.All, 0x08),
    distance(allButSend, Pipe.Float, 0x10),
    distance(allButSend, Pipe.Integer, 0x18),
    distance(allButSend, Pipe.Long, 0x20),
    distance(allButSend, Pipe.Math, 0x28),
    token([InOrder, OutOfOrder], undefined, WaitForDestination, 0x80),
    token([InOrder, OutOfOrder], undefined, WaitForSources, 0xa0),
    token([Send, LastSend, OutOfOrder], undefined, Hold, 0xc0),
    token([InOrder], Pipe.Inferred, WaitForDestination, 0x100),
    token([InOrder, OutOfOrder], Pipe.Inferred, WaitForSources, 0x200),
    token([InOrder], Pipe.All, WaitForDestination, 0x300),
    token([Send, LastSend], Pipe.All, Hold, 0x100),
    token([Send, LastSend], Pipe.Float, Hold, 0x200),
    token([Send, LastSend], Pipe.Integer, Hold, 0x300),
    token([OutOfOrder], Pipe.Inferred, Hold, 0x100),
    token([OutOfOrder], Pipe.Inferred, WaitForDestination, 0x300),
  ];
}

export const scalarPipeForms = (): ScoreboardForm[] => [...fourPipeForms(), distance(allButSend, Pipe.Scalar, 0x30)];
