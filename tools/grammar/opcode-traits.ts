/** What the specification's prose says about an opcode, and the grammar does not. */
import { Trait } from "../../packages/headers/src/encoding.ts";
import type { Row } from "./model.ts";

const anywhere = /^Op(Nop|Line|NoLine|Undef|PoisonKHR|Variable|UntypedVariableKHR|ExtInst|ExtInstWithForwardRefsKHR)$/;
const moduleClasses = ["Annotation", "Debug", "Extension", "Mode-Setting", "Graph"];
const moduleNames =
  /^Op(Type|Constant|SpecConstant|Alias\w+Decl|Asm(Target)?INTEL|SamplerImageAddressingMode|DeviceRegistryVersion|Conditional(Ext|Entry|Cap))/;
const terminators =
  /^Op(Branch|BranchConditional|Switch|Kill|Return|ReturnValue|Unreachable|TerminateInvocation|IgnoreIntersectionKHR|TerminateRayKHR|EmitMeshTasksEXT|AbortKHR)$/;

export function traitsOf({ name, operands, class: group }: Row): number {
  const has = (kind: string): boolean => operands.some((operand) => operand.kind === kind);
  const declares = moduleClasses.includes(group ?? "") || moduleNames.test(name);
  return (
    (has("IdResultType") ? Trait.HasType : 0) |
    (has("IdResult") ? Trait.HasResult : 0) |
    (has("IdResult") && name.startsWith("OpType") ? Trait.DeclaresType : 0) |
    (terminators.test(name) ? Trait.Terminator : 0) |
    (anywhere.test(name) ? Trait.InModule | Trait.InBlock : declares ? Trait.InModule : Trait.InBlock)
  );
}
