// Chooses the version of every package. It builds those that have no wheel, and gives up what the tests can do without.
import type { Context } from "../../../core/context.js";
import { BranchmarkError, messageOf, throwIfCancelled } from "../../../support/errors.js";
import { normalName } from "../../../targets/registries/pypi.js";
import type { Python } from "../environment/pythons.js";
import type { Pins, SourcePin } from "../pins.js";
import { buildSource, newestSource } from "./sources.js";
import { nameIn, pinOf, resolveWheels, Unresolvable, type Wheel } from "./wheels.js";

export interface Request {
  /** The project's own name in the index. */
  project: string;
  required: string[];
  optional: string[];
  /** Constraints from a lock file. */
  locked: string[];
}

class Resolution {
  private optional: string[];
  private locked: string[];
  private readonly built = new Map<string, SourcePin>();
  /** Each package is considered for a build once. */
  private readonly considered = new Set<string>();
  /** Why a package could not be built, by its name. */
  private readonly failures = new Map<string, string>();

  constructor(
    private readonly context: Context,
    private readonly python: Python,
    private readonly request: Request,
    /** The folder for the wheels that are built. */
    private readonly folder: string,
  ) {
    this.optional = request.optional;
    this.locked = request.locked;
  }

  async pins(): Promise<Pins> {
    // A published copy of the project is a clean one, which a test could print or compare with.
    const wheels = (await this.solve()).filter(({ name }) => normalName(name) !== this.request.project);
    const sourceOf = ({ name, version }: Wheel): SourcePin | undefined => {
      const pin = this.built.get(normalName(name));
      return pin?.version === version ? pin : undefined;
    };
    const published = wheels.filter((wheel) => !sourceOf(wheel));
    return { wheels: published.map(pinOf).sort(), sources: wheels.flatMap((wheel) => sourceOf(wheel) ?? []) };
  }

  private async solve(): Promise<Wheel[]> {
    const requirements = [...this.request.required, ...this.optional];
    const wanted = { requirements, constraints: this.locked, options: ["--find-links", this.folder] };
    try {
      return await resolveWheels(this.context, this.python, wanted);
    } catch (error) {
      if (!(error instanceof Unresolvable)) throw error;
      if (await this.buildOneOf(error.blamed)) return this.solve();
      const names = new Set(error.blamed.map(nameIn));
      const reason = [...names].map((name) => this.failures.get(name)).find(Boolean) ?? error.message;
      if (!this.askForLess(names, reason)) throw new BranchmarkError(reason);
      return this.solve();
    }
  }

  private async hasWheel(requirement: string): Promise<boolean> {
    try {
      await resolveWheels(this.context, this.python, { requirements: [requirement], options: ["--no-deps"] });
      return true;
    } catch (error) {
      if (error instanceof Unresolvable) return false;
      throw error;
    }
  }

  /** Returns whether there is a new wheel. */
  private async buildOneOf(blamed: string[]): Promise<boolean> {
    // pip names a lock's version last.
    const lastByName = new Map(blamed.map((requirement) => [nameIn(requirement), requirement]));
    for (const [name, requirement] of lastByName) {
      if (this.considered.has(requirement) || this.built.has(name)) continue;
      this.considered.add(requirement);
      if (await this.hasWheel(requirement)) continue;
      const version = await newestSource(this.context, requirement);
      if (!version) continue;
      try {
        const { pin } = await buildSource(this.context, this.python, { name, version }, this.folder);
        this.built.set(name, pin);
        return true;
      } catch (error) {
        throwIfCancelled(this.context.signal);
        this.failures.set(name, messageOf(error));
      }
    }
    return false;
  }

  /** Gives up the least that may help: first what pip blames, then all of its sort. False if nothing is left. */
  private askForLess(names: Set<string>, reason: string): boolean {
    const isBlamed = (requirement: string): boolean => names.has(nameIn(requirement));
    const isNeeded = [...names].every((name) => this.request.required.some((each) => nameIn(each) === name));
    const steps = [
      { list: "locked", items: this.locked.filter(isBlamed), what: "The lock's versions are not kept for" },
      { list: "optional", items: this.optional.filter(isBlamed), what: "The tests must do without" },
      { list: "optional", items: isNeeded ? [] : this.optional, what: "The tests must do without" },
    ] as const;
    const step = steps.find(({ items }) => items.length > 0);
    if (!step) return false;
    const items: readonly string[] = step.items;
    this[step.list] = this[step.list].filter((each) => !items.includes(each));
    this.context.progress({ type: "note", text: `${step.what} ${items.map(nameIn).join(", ")}. ${reason}` });
    return true;
  }
}

export function resolve(context: Context, python: Python, request: Request): Promise<Pins> {
  return context.cache.withScratch((folder) => new Resolution(context, python, request, folder).pins());
}
