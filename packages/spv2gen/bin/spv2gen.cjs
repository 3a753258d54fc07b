#!/usr/bin/env node
void require("./load.cjs")
  .command.main(process.argv.slice(2))
  .then((status) => (process.exitCode = status));
