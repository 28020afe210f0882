// Takes the place of a published copy of the project, for an installed package that needs one.
// It is copied beside a package.json that names the project's source. A runner often loads such a package before any
// compiler is ready, and never calls it. So the source is loaded when it is used, and fails only when it is called.
const { source } = require("./package.json");

/** A module that was built from `export default` is often the function itself. */
const callable = (value) => (typeof value === "function" ? value : value.default);

function lazily(load) {
  function property(_, key) {
    try {
      return load()[key];
    } catch {
      const isProbe = typeof key === "symbol" || key === "__esModule" || key === "then";
      return isProbe ? undefined : lazily(() => load()[key]);
    }
  }
  // A bound function can be called and constructed, and has no fixed property that a proxy must repeat.
  return new Proxy(Object.bind(), {
    get: property,
    apply: (_, receiver, values) => Reflect.apply(callable(load()), receiver, values),
    construct: (_, values) => Reflect.construct(callable(load()), values),
  });
}

module.exports = lazily(() => require(source));
