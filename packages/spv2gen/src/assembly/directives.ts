import { refuse } from "@spv2gen/stage";
import { YAMLError, parse } from "yaml";
import type * as z from "zod/mini";

/** A comment of the form `// .name text`. */
export interface Directive {
  readonly name: string;
  readonly text: string;
  /** From 1. */
  readonly line: number;
}

export function directivesIn(lines: readonly string[]): Directive[] {
  return lines.flatMap((content, index) => {
    const [, name, text = ""] = /^\s*\/\/\s*\.([a-z]+)(?:\s(.*))?$/.exec(content) ?? [];
    return name === undefined ? [] : [{ name, text: text.trim(), line: index + 1 }];
  });
}

export const reject = ({ name, line }: Directive, why: string): never =>
  refuse("invalid", `.${name}: ${why}`, { line });

function valueOf(directive: Directive): unknown {
  const { text } = directive;
  if (!text.startsWith("{")) return text === "" ? {} : { name: text };
  try {
    return parse(text, { prettyErrors: false, logLevel: "error" });
  } catch (error) {
    // An alias without an anchor is the second kind.
    if (error instanceof YAMLError || error instanceof ReferenceError) return reject(directive, error.message);
    throw error;
  }
}

/** The text is `{key: value, ...}`, or a name alone. */
export function fieldsOf<Fields>(directive: Directive, schema: z.ZodMiniType<Fields>): Fields {
  const result = schema.safeParse(valueOf(directive));
  if (result.success) return result.data;
  const issue = result.error.issues[0]!;
  if (issue.code === "unrecognized_keys")
    return reject(directive, `there is no field named ${issue.keys.join(" or ")}`);
  const choices = issue.code === "invalid_value" ? `; it may be ${issue.values.join(", ")}` : "";
  return reject(directive, `${issue.path.join(".")} is missing or wrong${choices}`);
}
