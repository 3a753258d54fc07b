import distance from "leven";

/** The same for two names that differ by swapped letters. */
const lettersOf = (name: string): string => name.split("").sort().join("");

/** A question to end a message with, or nothing if no name is near. */
export function suggestion(typed: string, names: readonly string[]): string {
  const wrong = typed.toLowerCase();
  const costOf = (name: string): number => distance(wrong, name) + distance(lettersOf(wrong), lettersOf(name));
  const costs = names.map((name) => costOf(name.toLowerCase()));
  const least = Math.min(...costs);
  if (least > Math.max(2, typed.length / 2)) return "";
  return `. Did you mean ${names.filter((_, index) => costs[index] === least).join(" or ")}?`;
}
