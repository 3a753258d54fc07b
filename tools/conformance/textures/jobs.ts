import type { Job, Outcome } from "../check.ts";
import { cases } from "./cases.ts";
import type { Stage, TextureCase } from "./shaders.ts";

/** A job for each case in each of its stages. */
export const textureJobs = (run: (name: string, subject: TextureCase, stage: Stage) => Promise<Outcome[]>): Job[] =>
  Object.entries(cases).flatMap(([title, subject]) =>
    (subject.needsPixels ? (["frag"] as const) : (["comp", "frag"] as const)).map((stage) => {
      const name = `${title}/${stage}`;
      return { name, run: () => run(name, subject, stage) };
    }),
  );

export const outcomeOf = (name: string, detail: string | undefined): Outcome => ({
  name,
  status: detail === undefined ? "passed" : "failed",
  detail,
});
