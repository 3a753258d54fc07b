import { refuse } from "@spv2gen/stage";

// The driver's YAML parser has no escapes: a quoted value is the bytes between the quotes. Only what both it and a
// full parser read alike is written.

/** Whether the driver reads the text with no quotes. Some keys keep their quotes, so they can hold nothing else. */
export const isPlain = (text: string): boolean => /^[A-Za-z_][\w.-]*(?: +[\w.-]+)*$/.test(text);

/** The text as a YAML value, or undefined when no spelling reaches the driver unchanged. */
export function scalar(text: string): string | undefined {
  if (isPlain(text)) return text;
  if (/^$|[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]|\\$/u.test(text)) return undefined;
  if (!text.includes("'")) return `'${text}'`;
  return /["\\]/.test(text) ? undefined : `"${text}"`;
}

export function nameScalar(name: string): string {
  // What decoding leaves of other bytes, by which the host would not find it.
  if (name.includes("\ufffd")) refuse("invalid", `the name ${JSON.stringify(name)} is not valid UTF-8`);
  // The driver cuts the section at the first place where this key's text occurs.
  const spelled = name.includes("kernels_misc_info") ? undefined : scalar(name);
  return spelled ?? refuse("unsupported", `the driver cannot read the name ${JSON.stringify(name)}`);
}
