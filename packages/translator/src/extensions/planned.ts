/** The extensions that spv2gen is meant to accept and does not yet. A name leaves this list when it gets a file. */
export const plannedExtensions: readonly string[] = [];
