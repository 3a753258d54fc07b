import { type Module, noValue } from "@spv2gen/ir";
import { CompileError, type Diagnostic, type SourceLine } from "@spv2gen/stage";

function firstSourceLine({ functions, sourceLines }: Module, name: string | undefined): SourceLine | undefined {
  const func = functions.find((candidate) => candidate.name === name);
  if (!func) return undefined;
  for (const block of func.blocks)
    for (let value = func.first(block); value !== noValue; value = func.next(value))
      if (func.location(value) !== 0) return sourceLines[func.location(value) - 1];
  return undefined;
}

/** Runs a stage. A diagnostic about a whole function gets the first source position in that function. */
export function withSourceLines<Result>(module: Module, stage: () => Result): Result {
  try {
    return stage();
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    const locate = (diagnostic: Diagnostic): Diagnostic => {
      const { position } = diagnostic;
      const source = position.source ?? firstSourceLine(module, position.function);
      return source ? { ...diagnostic, position: { ...position, source } } : diagnostic;
    };
    throw new CompileError(error.diagnostics.map(locate));
  }
}
