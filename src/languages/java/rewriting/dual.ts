/**
 * A Java dual holds exactly one of these, all of which parse:
 *
 * - an expression, `$bug(BUGGY, FIXED)`;
 * - statements, `if ($bug) { BUGGY } else { FIXED }`, where either side may be empty, each brace ends or starts its
 *   own line, the statements keep the indentation of the `if`, and neither side declares a name used after it;
 * - a method whose header differs, `@$Bug("BUGGY HEADER")` on a line before the fixed method, whose body both share.
 *   The header is a JSON string whose lines lack the method's indentation, and it takes the fixed parameters' names;
 * - a method that only the fixed twin has, with `@$Fixed` on a line before it.
 *
 * The last two have no buggy expression or statement, so `@$Focus` on a line before a method of the same class may say
 * where operators should work. Without it they work on the `@$Bug` method. With `@$Fixed` it is required.
 */
export const BUG = "$bug";
export const BUGGY_HEADER = "$Bug";
export const FIXED_ONLY = "$Fixed";
export const FOCUS = "$Focus";
