/**
 * Why a work-item cannot go on. It then stores to this address, in the page that is never mapped, again and again. The
 * simulator faults there, and so does a GPU that reports page faults; any other hangs until its driver resets it.
 */
export enum Stop {
  StackOverrun = 0xf10,
  UnknownFunction = 0xf20,
  TooManySequences = 0xf30,
  TaskDeadlock = 0xf40,
  WideAddress = 0xf50,
}

const reasons: Readonly<Record<Stop, string>> = {
  [Stop.StackOverrun]: "the private stack is full; compile with a larger stack size",
  [Stop.UnknownFunction]: "the call's target is no function of the program with these types",
  [Stop.TooManySequences]: "too many task sequences have been created and not released",
  [Stop.TaskDeadlock]: "a task sequence would block for ever, being full or empty",
  [Stop.WideAddress]:
    "a buffer past the first 4 GiB has its address cut to 32 bits; build the module with Physical64 addressing",
};

export const stopReasonAt = (address: number): string | undefined => reasons[address as Stop];
