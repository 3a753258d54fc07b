import type { Job, Outcome } from "../check.ts";
import { cases } from "./cases.ts";
import type { Stage, TextureCase } from "./shaders.ts";

/** Cases share lists of resources, and Mesa's tables can be read only if the shader uses all that it declares. */
export function withUsedResources(subject: TextureCase): TextureCase {
  const words = new Set(subject.expressions.join().split(/\W+/));
  return {
    ...subject,
    resources: Object.fromEntries(Object.entries(subject.resources).filter(([name]) => words.has(name))),
  };
}

/** A job for each case in each of its stages. */
export const textureJobs = (run: (name: string, subject: TextureCase, stage: Stage) => Promise<Outcome[]>): Job[] =>
  Object.entries(cases).flatMap(([title, subject]) =>
    (subject.needsPixels ? (["frag"] as const) : (["comp", "frag"] as const)).map((stage) => {
      const name = `${title}/${stage}`;
      return { name, run: () => run(name, withUsedResources(subject), stage) };
    }),
  );

export const outcomeOf = (name: string, detail: string | undefined): Outcome => ({
  name,
  status: detail === undefined ? "passed" : "failed",
  detail,
});
