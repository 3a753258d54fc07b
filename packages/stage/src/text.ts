import { refuse } from "./errors.ts";

/** A byte-order mark, or ASCII with a zero after or before each character. */
const utf16Start = /^(\xFF\xFE|\xFE\xFF|([\t-~]\0){4}|(\0[\t-~]){4})/;

/** The text of a UTF-8 file, less any byte-order mark. Windows PowerShell's `>` saves UTF-16, which is named. */
export function decodeText(source: string | Uint8Array): string {
  if (typeof source === "string") return source.replace(/^\ufeff/, "");
  if (utf16Start.test(String.fromCharCode(...source.subarray(0, 8))))
    refuse("invalid", "this is UTF-16 text; save it as UTF-8, as `Out-File -Encoding utf8` does in PowerShell");
  return new TextDecoder().decode(source);
}
