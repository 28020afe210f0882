import type { Dual } from "../contract.js";
import type { Dialect, ReadFile } from "../dialect.js";
import { isNatural } from "../naming/words.js";
import { withLineEnds, wordsIn } from "../text/lines.js";
import { covers, overlap, type Span, spliced } from "../text/splices.js";
import { unreadableIn } from "../tree/damage.js";
import { closeDual, type Marker, markersIn, openDual } from "../twins/markers.js";
import type { Plan } from "../writer.js";

/** A dual that an operator is rewriting. */
export class Draft {
  readonly text: string;
  readonly dialect: Dialect;
  readonly markers: Marker[];
  /** The names that earlier operators added. */
  readonly made: Set<string>;
  private words: Set<string> | undefined;

  constructor(
    readonly read: ReadFile,
    dual: Dual,
    private readonly level?: number,
  ) {
    const { text, made } = openDual(dual);
    this.text = text;
    this.made = new Set(made);
    this.dialect = read(text, level);
    this.markers = markersIn(this.dialect.root);
  }

  /** Whether only the fixed twin has this code. */
  isHidden(span: Span): boolean {
    return this.markers.some((marker) => marker.kind !== "method" && covers(marker.fixed, span));
  }

  /** Whether only one of the twins has this code. Whatever is made for it would be unused in the other. */
  isOneSided(span: Span): boolean {
    return this.markers.some(({ code }) => covers(code, span) && !covers(span, code));
  }

  /** The first of these camel-case names that the file does not have, as `spell` writes it. */
  freeName(names: string[], spell: (name: string) => string, taken: string[] = []): string | undefined {
    this.words ??= wordsIn(this.text);
    const { words } = this;
    const isUsed = (name: string): boolean =>
      words.has(name) || taken.includes(name) || this.dialect.write.isReserved(name);
    const withoutPrefix = (name: string): string => name.replace(/^[_#]/, "");
    const spelled = names.filter(isNatural).map(spell);
    return spelled.find((name) => !isUsed(name) && !isUsed(withoutPrefix(name)));
  }

  /** The dual after some plans. Undefined if one of them is, or if their edits collide or do not parse. */
  finish(...plans: (Plan | undefined)[]): Dual | undefined {
    if (!plans.every((plan) => plan !== undefined)) return undefined;
    const splices = plans.flatMap((plan) => plan.splices);
    if (overlap(splices)) return undefined;

    const { root, write } = this.dialect;
    const edited = spliced(this.text, withLineEnds(this.text, splices));
    const text = write.wrapLongLines?.(edited, this.text) ?? edited;
    if (unreadableIn(this.read(text, this.level).root).length > unreadableIn(root).length) return undefined;
    return closeDual(root.grammar, text, [...this.made, ...plans.flatMap((plan) => plan.names)]);
  }

  /** The draft after some plans, for an operator that works in two steps. */
  after(...plans: (Plan | undefined)[]): Draft | undefined {
    const dual = this.finish(...plans);
    return dual === undefined ? undefined : new Draft(this.read, dual, this.level);
  }
}
