/** Bazel's persistent-worker protocol, in its JSON form. Requests are served one at a time, in order. */
import * as z from "zod/mini";
import { Status, UsageError, asciiJson, failureOf, report } from "./failure.ts";
import { capturing, print } from "./terminal.ts";
import { tuneFor } from "./compile/tuning.ts";

/** Protobuf leaves out a field that has its default value, and may add new ones. */
const requestSchema = z.object({
  arguments: z.optional(z.array(z.string())),
  requestId: z.optional(z.int()),
  cancel: z.optional(z.boolean()),
  sandboxDir: z.optional(z.string()),
});
type Request = z.infer<typeof requestSchema>;

/** The text of each object in a stream. The protocol promises no line breaks between them, and allows them within. */
async function* objectsIn(stream: AsyncIterable<string>): AsyncGenerator<string> {
  let [text, depth, inString, isEscaped] = ["", 0, false, false];
  for await (const chunk of stream)
    for (const character of chunk) {
      text += character;
      if (isEscaped) isEscaped = false;
      else if (character === '"') inString = !inString;
      else if (inString) isEscaped = character === "\\";
      else if (character === "{") depth++;
      else if (character === "}") depth--;
      if (depth > 0) continue;
      if (text.trim() !== "") yield text;
      text = "";
    }
  if (text !== "") yield text;
}

function requestOf(text: string): Request {
  try {
    return requestSchema.parse(JSON.parse(text));
  } catch {
    throw new UsageError('a work request must be JSON; the action needs "requires-worker-protocol": "json"');
  }
}

/** `run` performs a command line. `startup` goes before the arguments of every request. */
export async function serveRequests(
  startup: readonly string[],
  run: (args: readonly string[]) => Promise<Status>,
): Promise<Status> {
  const home = process.cwd();
  tuneFor(Infinity);
  for await (const text of objectsIn(process.stdin.setEncoding("utf8"))) {
    const { arguments: args = [], requestId = 0, cancel, sandboxDir } = requestOf(text);
    // The request that it cancels has had its one answer.
    if (cancel) continue;
    const [exitCode, output] = await capturing(async () => {
      try {
        if (sandboxDir) process.chdir(sandboxDir);
        return await run([...startup, ...args]);
      } catch (error) {
        return await report(failureOf(error));
      } finally {
        process.chdir(home);
      }
    });
    print(`${asciiJson({ exitCode, output, requestId })}\n`);
  }
  return Status.Done;
}
