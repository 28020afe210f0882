import { renaming, type Simplification, simplerCalls } from "../../../../rewriting/bugs/simpler-call.js";
import { calledPath } from "../../../../rewriting/tree/expressions.js";

const splitEverywhere: Simplification = (call, [text, separator]) =>
  calledPath(call) === "strings.SplitN" && text && separator
    ? `strings.Split(${text.text}, ${separator.text})`
    : undefined;

const splitAtSpace: Simplification = (call, [text]) =>
  calledPath(call) === "strings.Fields" && text ? `strings.Split(${text.text}, " ")` : undefined;

/** With a base of 0, a prefix such as `0x` chooses it. */
const decimalOnly: Simplification = (call, [, base]) =>
  /^strconv\.Parse(Int|Uint)$/.test(calledPath(call)) && base?.text === "0"
    ? call.edited(base.replacedBy("10"))
    : undefined;

export const simplerGoCalls = simplerCalls({
  text: [
    renaming(/^(strings|bytes)\.LastIndex(\w*)$/, "$1.Index$2"),
    renaming(/^(strings|bytes)\.Has(Prefix|Suffix)$/, "$1.Contains"),
    renaming(/^strings\.TrimPrefix$/, "strings.TrimLeft"),
    renaming(/^strings\.TrimSuffix$/, "strings.TrimRight"),
    renaming(/^utf8\.RuneCount(InString)?$/, "len"),
    splitEverywhere,
    splitAtSpace,
  ],
  number: [decimalOnly],
});
