/** An IP version has 10 bits of architecture, 8 of release, 8 that are reserved, and 6 of revision. */
const architectureShift = 22;
const releaseShift = 14;
const largest = [0x3ff, 0xff, 0x3f] as const;

/** From text such as `12.55.8`. */
export function parseIpVersion(text: string): number | undefined {
  const parts = /^(\d+)\.(\d+)\.(\d+)$/.exec(text)?.slice(1).map(Number);
  if (parts === undefined || parts.some((part, index) => part > largest[index]!)) return undefined;
  return ((parts[0]! << architectureShift) | (parts[1]! << releaseShift) | parts[2]!) >>> 0;
}

export function ipVersionText(ipVersion: number): string {
  return `${ipVersion >>> architectureShift}.${(ipVersion >> releaseShift) & largest[1]}.${ipVersion & largest[2]}`;
}
