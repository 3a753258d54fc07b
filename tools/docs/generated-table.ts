const generatedPart = /(?<=<!-- prettier-ignore-start -->\n)[^]*(?=<!-- prettier-ignore-end -->)/;

const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |\n`;

/** A page with this table in its generated part. */
export const withTable = (page: string, heading: readonly string[], rows: readonly (readonly string[])[]): string =>
  page.replace(generatedPart, () => [heading, heading.map(() => "---"), ...rows].map(line).join(""));
