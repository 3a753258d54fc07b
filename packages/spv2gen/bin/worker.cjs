const { performShare, performTask } = require("./load.cjs").command;

module.exports = { performShare, performTask };
