// Takes the place of Jest's reporters, which would hold back what the tests print.
module.exports = class {};
