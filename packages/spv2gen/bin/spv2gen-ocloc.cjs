#!/usr/bin/env node
void require("./load.cjs")
  .command.ocloc(process.argv.slice(2))
  .then((status) => (process.exitCode = status));
