import assert from "node:assert/strict";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { peerPath } from "../../peers/tools.ts";
import { execute } from "../command.ts";

/** Chromium has no sandbox when it runs as root. */
const flags = [
  "--headless",
  "--no-sandbox",
  "--disable-gpu",
  "--disable-background-networking",
  "--host-resolver-rules=MAP * ~NOTFOUND",
];

/** The statement by which a page's script hands back a value. */
export const answerWith = (expression: string): string =>
  `document.documentElement.dataset.answer = encodeURIComponent(JSON.stringify(${expression}));`;

/** Opens a page of a folder, and gives its answer. */
export async function answerOfPage(folder: string, page: string): Promise<unknown> {
  const args = [...flags, `--user-data-dir=${folder}/profile`, "--dump-dom", pathToFileURL(join(folder, page)).href];
  const [, encoded] = /data-answer="(.*?)"/.exec(await execute(peerPath("chromium"), args, folder)) ?? [];
  assert.ok(encoded, "the page's script failed");
  return JSON.parse(decodeURIComponent(encoded));
}
