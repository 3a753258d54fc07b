module.exports = require("./load.cjs").command.compileFile;
